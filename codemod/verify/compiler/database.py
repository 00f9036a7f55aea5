"""compile_commands.json -> commands that check a unit's syntax and write nothing."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from codemod.core import RunError

_LAUNCHER = re.compile(r"(?:.*/)?(?:s?ccache|distcc|icecc|buildcache|env)|\w+=.*")
# Each hands the next word to a later stage of the compiler.
_PASSERS = ("-Xclang", "-Xpreprocessor")
_DROPPED_WITH_VALUE = re.compile(
    r"-o|-M[FTQJ]|--serialize-diagnostics|-dependency-file|-include-pch"
    r"|-f(?:message-length|diagnostics-format|error-limit)"
)
_WRITES = (
    r"-c|-S|--|-o.+|-M(?:M?D|[MP]|[FTQJ].+)?|-Wp,-M.*|-save-temps.*|--coverage|-gsplit-dwarf"
    r"|-emit-pch|-Winvalid-pch|-f(?:time-trace|test-coverage|dump-|stack-usage).*"
)
_SHAPES_MESSAGES = (
    r"-Wfatal-errors|-f(?:no-)?(?:diagnostics-|color-diagnostics|ansi-escape-codes|message-length"
    r"|show-(?:column|source-location)|pretty-templates|max-errors|error-limit).*"
)
_DROPPED = re.compile(f"{_WRITES}|{_SHAPES_MESSAGES}")
_PATH_FLAG = re.compile(r"(-I|-isystem|-iquote|-idirafter|-include|-imacros)(.*)")
_FORCING = ("-include", "-imacros")


class Unit(NamedTuple):
    directory: str
    # With links resolved.
    file: str
    compiler: str
    flags: tuple[str, ...]
    # The flags that name a folder or a file to include, each with its path.
    paths: tuple[tuple[str, str], ...]

    @property
    def search_path(self) -> tuple[str, ...]:
        return tuple(path for flag, path in self.paths if flag not in _FORCING)

    @property
    def forced_includes(self) -> list[str]:
        return [path for flag, path in self.paths if flag in _FORCING]

    def command(self, relocate: Callable[[str], str]) -> list[str]:
        """With the source and the include paths where `relocate` puts them.

        A precompiled header holds the old text. g++ takes one only for the first include,
        and clang++ only for an `-include` that its driver sees.
        """
        command = [self.compiler, *self.flags, *_past_the_driver("-include", os.devnull)]
        for flag, path in self.paths:
            place = relocate(path) if os.path.isabs(path) else path
            command += _past_the_driver(flag, place) if flag in _FORCING else [flag, place]
        return [*command, "-fsyntax-only", relocate(self.file)]


def _past_the_driver(flag: str, value: str) -> list[str]:
    return ["-Xpreprocessor", flag, "-Xpreprocessor", value]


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
    directory = _resolved(folder, entry["directory"])
    file = _resolved(directory, entry["file"])
    words = list(entry.get("arguments") or shlex.split(entry["command"]))
    while _LAUNCHER.fullmatch(words[0]):
        del words[0]
    compiler = os.path.join(directory, words[0]) if "/" in words[0] else words[0]
    flags: list[str] = []
    paths = []
    arguments = _with_passers(_expanded(words[1:], directory))
    for *passer, word in arguments:
        if _DROPPED_WITH_VALUE.fullmatch(word):
            next(arguments, None)
        elif found := _PATH_FLAG.fullmatch(word):
            given = found[2] or next(arguments, [""])[-1]
            path = _resolved(directory, given)
            # A forced include may be found through the include path instead.
            is_here = found[1] not in _FORCING or os.path.exists(path)
            paths.append((found[1], path if is_here else given))
        elif not _DROPPED.fullmatch(word) and (
            word[:1] == "-" or _resolved(directory, word) != file
        ):
            flags += [*passer, word]
    return Unit(directory, file, compiler, tuple(flags), tuple(paths))


@cache
def _resolved(directory: str, name: str) -> str:
    return os.path.realpath(os.path.join(directory, name))


def _expanded(words: list[str], directory: str) -> Iterator[str]:
    for word in words:
        if word.startswith("@") and os.path.isfile(path := os.path.join(directory, word[1:])):
            with open(path, errors="surrogateescape") as file:
                yield from shlex.split(file.read())
        else:
            yield word


def _with_passers(words: Iterator[str]) -> Iterator[list[str]]:
    for word in words:
        yield [word, next(words, "")] if word in _PASSERS else [word]
