"""Probes in Python source. They only insert, within lines, so removal restores every byte."""

import re
from collections.abc import Iterable

from codemod.core import Edit, Finding, Source, splice
from codemod.core.questions import ValuesQuestion
from codemod.project.reading import PROBE_PREFIX

_CALL = PROBE_PREFIX + "call"
_END = f"), {PROBE_PREFIX}end=0)"
_PATH = '__import__("sys").path'
_INSERTED = re.compile(
    (
        rf"{re.escape(_PATH)}\.append\(({PROBE_PREFIX}folder) := .*?\.remove\(\1\); "
        rf'| {_CALL}\.(?:verdict\(|take\("\w+", )\(|{re.escape(_END)}'
    ).encode()
)


def with_probes(
    source: Source,
    numbered: Iterable[tuple[int, Finding, ValuesQuestion]],
    folder: str,
    module: str,
) -> bytes:
    edits = []
    for number, finding, question in numbered:
        # The folder is named here, since a test's subprocess may not inherit the environment.
        start = (
            f"{_PATH}.append({PROBE_PREFIX}folder := {folder!a}); "
            f'{_CALL} = __import__("{module}").Call({number}); '
            f"{_PATH}.remove({PROBE_PREFIX}folder); "
        )
        first, last = question.condition
        edits += [
            Edit(finding.start, finding.start, start),
            Edit(first, first, f" {_CALL}.verdict(("),
        ]
        for name, (begin, end) in question.values.items():
            edits += [Edit(begin, begin, f' {_CALL}.take("{name}", ('), Edit(end, end, _END)]
        edits.append(Edit(last, last, _END))
    return source.encode(splice(source.text, edits))


def without_probes(data: bytes) -> bytes:
    return _INSERTED.sub(b"", data)
