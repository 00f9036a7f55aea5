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
from codemod.files.reading import PROBE_PREFIX, holds_probes

# One leading underscore, so that a class does not mangle the names.
_CALL = PROBE_PREFIX + "call"
_FOLDER = PROBE_PREFIX + "folder"
# The keyword marks these brackets as ours, so that they can be found again.
_END = f"), {PROBE_PREFIX}end=0)"
# The statements before an assertion. The folder is named in them, since a test's subprocess may
# not inherit the environment. Builtins are imported, since a test may use their names.
_OPENING = (
    "({folder_name} := {folder!a}); "
    '{call} = __import__("sys").modules.get("{module}") or __import__("builtins").eval('
    "'{load}', {{'path': {folder_name} + '/{module}.load', 'module': '{module}'}}); "
    "{call} = {call}.Call({number}); del {folder_name}; "
)
# Loads the runtime. Where a probe has outlived its run there is none, and the stand-in lets the
# old assertion decide alone. As text, this costs pytest no time and coverage.py sees no branch.
_LOAD = (
    'exec("".join(__import__("linecache").getlines(path)), {}) '
    'or __import__("sys").modules.get(module) '
    'or type("Idle", (), {"Call": classmethod(lambda idle, number: idle), '
    '"take": lambda name, value, **end: value, "verdict": lambda value, **end: value})'
)
# What a probe inserts. Earlier releases opened with `sys.path`, and 0.1.0 numbered no call.
_INSERTED = re.compile(
    (
        rf"\({_FOLDER} := .*?; del {_FOLDER}; "
        rf'|__import__\("sys"\)\.path\.append\({_FOLDER} := .*?\.remove\({_FOLDER}\); '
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
        opening = _OPENING.format(
            folder_name=_FOLDER, folder=folder, module=module, load=_LOAD, call=call, number=number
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
