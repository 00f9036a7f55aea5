"""compile_commands.json -> commands that check a unit's syntax and write nothing."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from codemod.core import RunError

_LAUNCHER = re.compile(r"(?:.*/)?(?:s?ccache|distcc|icecc|buildcache|env)|\w+=.*")
_DROPPED_WITH_VALUE = ("-o", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics", "-include-pch")
_DROPPED = re.compile(
    r"-c|-S|--|-o.+|-M(?:M?D|[MP]|[FTQJ].+)?|-Wp,-M.*|-save-temps.*|--coverage|-Winvalid-pch|-gsplit-dwarf"
    r"|-f(?:time-trace|test-coverage|dump-|stack-usage|diagnostics-(?:color|format)|color-diag).*"
)
_PATH_FLAG = re.compile(r"(-I|-isystem|-iquote|-idirafter|-include|-imacros)(.*)")


class Unit(NamedTuple):
    directory: str
    # With links resolved.
    file: str
    compiler: str
    flags: tuple[str, ...]

    def command(self, relocate: Callable[[str], str]) -> list[str]:
        """With the source and the include paths where `relocate` puts them."""
        command, flags = [self.compiler], iter(self.flags)
        for flag in flags:
            if found := _PATH_FLAG.fullmatch(flag):
                given = found[2] or next(flags, "")
                path = os.path.realpath(os.path.join(self.directory, given))
                # A forced include may be found through the include path instead.
                command += [found[1], relocate(path) if os.path.exists(path) else given]
            else:
                command.append(flag)
        return [*command, relocate(self.file)]


def read_database(build: str) -> list[Unit]:
    path = build if os.path.isfile(build) else os.path.join(build, "compile_commands.json")
    try:
        with open(path, "rb") as file:
            units = [_unit(entry, os.path.dirname(path)) for entry in json.load(file)]
    except OSError as error:
        hint = "; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON" * (
            error.filename == path
        )
        raise RunError(f"-p: cannot read {error.filename}: {error.strerror}{hint}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"an entry has no {error}" if isinstance(error, KeyError) else error
        raise RunError(f"-p: {path} is not a compilation database: {cause}") from error
    return list(dict.fromkeys(units))


def _unit(entry: dict[str, Any], folder: str) -> Unit:
    directory = os.path.realpath(os.path.join(folder, entry["directory"]))
    file = os.path.realpath(os.path.join(directory, entry["file"]))
    words = list(entry.get("arguments") or shlex.split(entry["command"]))
    while _LAUNCHER.fullmatch(words[0]):
        del words[0]
    compiler = os.path.join(directory, words[0]) if "/" in words[0] else words[0]
    flags = (
        flag
        for flag in _without_outputs(_expanded(words[1:], directory))
        if flag.startswith("-") or os.path.realpath(os.path.join(directory, flag)) != file
    )
    return Unit(directory, file, compiler, tuple(flags))


def _expanded(words: list[str], directory: str) -> Iterator[str]:
    for word in words:
        if word.startswith("@") and os.path.isfile(path := os.path.join(directory, word[1:])):
            with open(path, errors="surrogateescape") as file:
                yield from shlex.split(file.read())
        else:
            yield word


def _without_outputs(flags: Iterator[str]) -> Iterator[str]:
    for flag in flags:
        if flag == "-Xclang":
            # CMake names a precompiled header so, and it holds the old text.
            if (inner := next(flags, "")) in ("-include-pch", "-include"):
                _, value = next(flags, ""), next(flags, "")
                yield from [inner, value] * (inner == "-include")
            else:
                yield from (flag, inner)
        elif flag in _DROPPED_WITH_VALUE:
            next(flags, "")
        elif not _DROPPED.fullmatch(flag):
            yield flag
