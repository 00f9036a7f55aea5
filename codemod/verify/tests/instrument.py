"""Probes in Python source. They only insert, within lines, so removal restores every byte."""

import re
from ast import literal_eval
from collections.abc import Iterable

from codemod.core import Edit, FileError, Finding, Source, splice
from codemod.core.questions import ValuesQuestion
from codemod.project.reading import PROBE_PREFIX, holds_probes

# One leading underscore, so that a class does not mangle the names.
_CALL = PROBE_PREFIX + "call"
_FOLDER = PROBE_PREFIX + "folder"
_END = f"), {PROBE_PREFIX}end=0)"
_PATH = '__import__("sys").path'
# Stands in for a Call in a copy of the file that outlives the run: the old assertion decides alone.
_INERT = (
    '__import__("types").SimpleNamespace('
    "take=lambda name, value, **end: value, verdict=lambda value, **end: value)"
)
# It also matches the probes of 0.1.0, whose calls had no number.
_INSERTED = re.compile(
    (
        rf"{re.escape(_PATH)}\.append\({_FOLDER} := .*?\.remove\({_FOLDER}\); "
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
    openings, wrappers = [], []
    for number, finding, question in numbered:
        call = f"{_CALL}{number}"
        # The folder is named here, since a test's subprocess may not inherit the environment.
        opening = (
            f"{_PATH}.append({_FOLDER} := {folder!a}); "
            f'{call} = __import__("{module}").Call({number}) '
            f'if __import__("importlib.util").util.find_spec("{module}") else {_INERT}; '
            f"{_PATH}.remove({_FOLDER}); "
        )
        openings.append(Edit(finding.start, finding.start, opening))
        first, last = question.condition
        wrappers.append(Edit(first, first, f" {call}.verdict(("))
        for name, (begin, end) in question.values.items():
            wrappers += [Edit(begin, begin, f' {call}.take("{name}", ('), Edit(end, end, _END)]
        wrappers.append(Edit(last, last, _END))
    return source.encode(splice(source.text, openings + wrappers))


def without_probes(data: bytes) -> bytes:
    if holds_probes(clean := _INSERTED.sub(b"", data)):
        raise FileError("its probes were edited, so remove them by hand")
    return clean


def journal_named_in(data: bytes) -> str | None:
    found = _NAMED_FOLDER.search(data)
    try:
        return str(literal_eval(found[1].decode())) if found else None
    except (SyntaxError, ValueError):
        return None
