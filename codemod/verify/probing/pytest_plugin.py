"""Runs inside pytest under `--verify auto`. It narrows what pytest collects, and reports on it.

It never adds to the collection, so pytest's own rules decide what may be imported. It needs
Python 3.8 and pytest 7.
"""

from __future__ import annotations

import os
from functools import partial
from json import dumps
from pathlib import Path
from typing import Any, Callable, Generator

import pytest

# The files of interest, and the folders above them.
_on_the_way: set[str] = set()
_writers: list[Callable[[str], None]] = []


def set_up(wanted: list[str], append: Callable[[str, str], None], events: str) -> None:
    """`wanted` holds real paths, and `events` is the file to report to."""
    for path in wanted:
        _on_the_way.update(map(str, (path, *Path(path).parents)))
    _writers.append(partial(append, events))


def _report(event: str, node: Any) -> None:
    for write in _writers:
        write(dumps([event, str(node.path), node.nodeid, node.name]) + "\n")


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    # False would overrule the project's own reasons to ignore it.
    return None if os.path.realpath(collection_path) in _on_the_way else True


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: Any) -> None:
    """pytest does not ask whether to ignore a file that `testpaths` names."""
    arguments = session.config.args
    unwanted = [each for each in arguments if os.path.realpath(each) not in _on_the_way]
    arguments[:] = [each for each in arguments if each not in unwanted or not os.path.isfile(each)]


# As the innermost wrapper, it sees all cases before any is deselected.
@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_make_collect_report(collector: Any) -> Generator[None, Any, None]:
    _report("collecting", collector)
    outcome = yield
    if outcome.excinfo:
        return
    result = outcome.get_result()
    _report("not collected" if result.failed else "collected", collector)
    for node in result.result:
        if isinstance(node, pytest.Item):
            _report("exists", node)


def pytest_collection_finish(session: Any) -> None:
    for item in session.items:
        _report("selected", item)
    _report("all selected", session)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: Any) -> None:
    _report("started", item)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: Any) -> Generator[None, Any, None]:
    result = (yield).get_result()
    if not result.passed:
        _report(result.outcome, item)
    if result.when == "teardown":
        _report("ended", item)
