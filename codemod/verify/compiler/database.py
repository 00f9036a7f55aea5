"""Turns compile_commands.json into commands that check a unit's syntax and write nothing."""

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
_FORWARDING_FLAGS = ("-Xclang", "-Xpreprocessor")
_DROPPED_WITH_VALUE = re.compile(
    r"-o|-M[FTQJ]|--serialize-diagnostics|-dependency-file|-include-pch"
    r"|-f(?:message-length|diagnostics-format|error-limit)"
)
_WRITES_FILES = (
    r"-c|-S|--|-o.+|-M(?:M?D|[MP]|[FTQJ].+)?|-Wp,-M.*|-save-temps.*|--coverage|-gsplit-dwarf"
    r"|-emit-pch|-Winvalid-pch|-f(?:time-trace|test-coverage|dump-|stack-usage).*"
)
_FORMATS_MESSAGES = (
    r"-Wfatal-errors|-f(?:no-)?(?:diagnostics-|color-diagnostics|ansi-escape-codes|message-length"
    r"|show-(?:column|source-location)|pretty-templates|max-errors|error-limit).*"
)
# CMake gives these to every C++20 unit. The files that they name are made by the build.
_BUILDS_MODULES = r"-fmodules(?:-ts)?|-fmodule-(?:mapper|output).*|-fdeps-.*|@.*\.modmap"
_DROPPED = re.compile(f"{_WRITES_FILES}|{_FORMATS_MESSAGES}|{_BUILDS_MODULES}")
_PATH_FLAG = re.compile(r"(-I|-isystem|-iquote|-idirafter|-include|-imacros)(.*)")
_FORCED_INCLUDE_FLAGS = ("-include", "-imacros")


class BuildUnit(NamedTuple):
    """A translation unit: one entry of the database, with links resolved."""

    directory: str
    file: str
    compiler: str
    flags: tuple[str, ...]
    # The flags that name a folder or a file to include, as in ("-I", "/project/include").
    path_flags: tuple[tuple[str, str], ...]

    @property
    def search_path(self) -> tuple[str, ...]:
        return tuple(path for flag, path in self.path_flags if flag not in _FORCED_INCLUDE_FLAGS)

    @property
    def forced_includes(self) -> list[str]:
        return [path for flag, path in self.path_flags if flag in _FORCED_INCLUDE_FLAGS]

    def command(self, relocate: Callable[[str], str]) -> list[str]:
        """With the source and the include paths where `relocate` puts them.

        A precompiled header holds the old text, so none may be used. g++ takes one only for
        the first include, and clang++ only for an `-include` that its driver sees.
        """
        command = [self.compiler, *self.flags, *_for_preprocessor("-include", os.devnull)]
        for flag, path in self.path_flags:
            if os.path.isabs(path):
                path = relocate(path)
            if flag in _FORCED_INCLUDE_FLAGS:
                command += _for_preprocessor(flag, path)
            else:
                command += [flag, path]
        return [*command, "-fsyntax-only", relocate(self.file)]


def _for_preprocessor(flag: str, value: str) -> list[str]:
    return ["-Xpreprocessor", flag, "-Xpreprocessor", value]


def read_database(build: str) -> list[BuildUnit]:
    """`build` is a compile_commands.json or its folder."""
    path = build
    if not os.path.isfile(build):
        path = os.path.join(build, "compile_commands.json")
    try:
        with open(path, "rb") as file:
            units = [_read_entry(entry, os.path.dirname(path)) for entry in json.load(file)]
    except OSError as error:
        message = f"-p: cannot read {error.filename}: {error.strerror}"
        if error.filename == path:
            message += "; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        raise RunError(message) from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"an entry has no {error}" if isinstance(error, KeyError) else error
        raise RunError(f"-p: {path} is not a compilation database: {cause}") from error
    return list(dict.fromkeys(units))


def _read_entry(entry: dict[str, Any], folder: str) -> BuildUnit:
    """`ccache g++ -Wall -Isrc -o a.o -c a.cc` gives the flag `-Wall` and the path flag `-I`."""
    directory = _resolve(folder, entry["directory"])
    file = _resolve(directory, entry["file"])
    words = list(entry.get("arguments") or shlex.split(entry["command"]))
    while _LAUNCHER.fullmatch(words[0]):
        del words[0]
    compiler = words[0]
    if "/" in compiler:
        compiler = os.path.join(directory, compiler)
    flags: list[str] = []
    path_flags = []
    arguments = _arguments(_expand_response_files(words[1:], directory))
    for *forwarding, word in arguments:
        is_source = not word.startswith("-") and _resolve(directory, word) == file
        if _DROPPED_WITH_VALUE.fullmatch(word):
            next(arguments, None)
        elif found := _PATH_FLAG.fullmatch(word):
            flag = found[1]
            given = found[2] or next(arguments, [""])[-1]
            path = _resolve(directory, given)
            if flag in _FORCED_INCLUDE_FLAGS and not os.path.exists(path):
                # The compiler will look for it on the include path.
                path = given
            path_flags.append((flag, path))
        elif not is_source and not _DROPPED.fullmatch(word):
            flags += [*forwarding, word]
    return BuildUnit(directory, file, compiler, tuple(flags), tuple(path_flags))


@cache
def _resolve(directory: str, name: str) -> str:
    return os.path.realpath(os.path.join(directory, name))


def _expand_response_files(words: list[str], directory: str) -> Iterator[str]:
    """`@flags.rsp` becomes the words in that file."""
    for word in words:
        if word.startswith("@") and os.path.isfile(_resolve(directory, word[1:])):
            with open(_resolve(directory, word[1:]), errors="surrogateescape") as file:
                yield from shlex.split(file.read())
        else:
            yield word


def _arguments(words: Iterator[str]) -> Iterator[list[str]]:
    """`-O2 -Xclang -emit-pch` gives ["-O2"] and ["-Xclang", "-emit-pch"]."""
    for word in words:
        if word in _FORWARDING_FLAGS:
            yield [word, next(words, "")]
        else:
            yield [word]
