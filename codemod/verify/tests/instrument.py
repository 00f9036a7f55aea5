"""Puts probes into Python source, and takes them out.

A probe only inserts text, within lines. So line numbers hold, and removal restores every byte.
In outline, `assert f(a, b)` becomes

    call = runtime.Call(7); assert call.verdict(f(call.take("0", a), call.take("1", b)))
"""

import re
from ast import literal_eval
from collections.abc import Iterable

from codemod.core import Edit, FileError, Finding, Source, splice
from codemod.core.questions import ValuesQuestion
from codemod.project.reading import PROBE_PREFIX, holds_probes

# One leading underscore, so that a class does not mangle the names.
_CALL = PROBE_PREFIX + "call"
_FOLDER = PROBE_PREFIX + "folder"
# The keyword marks these brackets as ours, so that they can be found again.
_END = f"), {PROBE_PREFIX}end=0)"
_SYS_PATH = '__import__("sys").path'
# Stands in for a Call in a copy of the file that outlives the run: the old assertion decides alone.
_IDLE_CALL = (
    '__import__("types").SimpleNamespace('
    "take=lambda name, value, **end: value, verdict=lambda value, **end: value)"
)
# It also matches the probes of 0.1.0, whose calls had no number.
_INSERTED = re.compile(
    (
        rf"{re.escape(_SYS_PATH)}\.append\({_FOLDER} := .*?\.remove\({_FOLDER}\); "
        rf'| {_CALL}\d*\.(?:verdict\(|take\("\w+", )\(|{re.escape(_END)}'
    ).encode()
)
_NAMED_FOLDER = re.compile(rf"""{_FOLDER} := ((['"])[ -~]*?\2)\); """.encode())


def with_probes(
    source: Source,
    numbered: Iterable[tuple[int, Finding, ValuesQuestion]],
    folder: str,
    module: str,
) -> bytes:
    """`module` is the name of the probes' runtime, which lies in `folder`."""
    openings = []
    wrappers = []
    for number, finding, question in numbered:
        call = f"{_CALL}{number}"
        # The folder is named here, since a test's subprocess may not inherit the environment.
        opening = (
            f"{_SYS_PATH}.append({_FOLDER} := {folder!a}); "
            f'{call} = __import__("{module}").Call({number}) '
            f'if __import__("importlib.util").util.find_spec("{module}") else {_IDLE_CALL}; '
            f"{_SYS_PATH}.remove({_FOLDER}); "
        )
        openings.append(Edit(finding.start, finding.start, opening))
        first, last = question.condition
        wrappers.append(Edit(first, first, f" {call}.verdict(("))
        for name, (begin, end) in question.values.items():
            wrappers.append(Edit(begin, begin, f' {call}.take("{name}", ('))
            wrappers.append(Edit(end, end, _END))
        wrappers.append(Edit(last, last, _END))
    return source.encode(splice(source.text, openings + wrappers))


def without_probes(data: bytes) -> bytes:
    clean = _INSERTED.sub(b"", data)
    if holds_probes(clean):
        raise FileError("its probes were edited, so remove them by hand")
    return clean


def journal_named_in(data: bytes) -> str | None:
    """The folder of the run that wrote these probes."""
    found = _NAMED_FOLDER.search(data)
    if not found:
        return None
    try:
        return str(literal_eval(found[1].decode()))
    except (SyntaxError, ValueError):
        return None
