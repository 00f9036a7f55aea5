"""Flags and the nearest settings file -> one frozen value."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from codemod.core.errors import RunError
from codemod.core.settings import Settings
from codemod.rules import RULES


class Excludes(NamedTuple):
    """Patterns in the syntax of .gitignore, relative to a folder."""

    folder: str
    patterns: tuple[str, ...]


class Project(NamedTuple):
    settings: Settings
    excludes: tuple[Excludes, ...]


class Projects:
    """Finds the settings of any folder. The nearest file decides, and only excludes add up."""

    def __init__(self, flags: Mapping[str, Any]) -> None:
        self._flags = {name: value for name, value in flags.items() if name != "exclude"}
        self._excludes = Excludes(os.getcwd(), tuple(flags.get("exclude", ())))
        self._known: dict[str, Project] = {}

    def of(self, folder: str) -> Project:
        if folder not in self._known:
            stored, parent = _stored_values(folder), os.path.dirname(folder)
            outer = (
                self.of(parent)
                if parent != folder
                else self._combine(folder, {}, (self._excludes,))
            )
            self._known[folder] = (
                outer if stored is None else self._combine(folder, stored, outer.excludes)
            )
        return self._known[folder]

    def _combine(self, folder: str, stored: dict[str, Any], outer: tuple[Excludes, ...]) -> Project:
        excludes = (Excludes(folder, stored.pop("exclude", ())), *outer)
        if self._flags.keys() & {"rtol", "atol"}:
            stored.pop("exact", None)
        settings = Settings(**{"rules": frozenset(RULES), **stored, **self._flags})
        return Project(settings, tuple(group for group in excludes if group.patterns))


def _stored_values(folder: str) -> dict[str, Any] | None:
    for name in ("codemod.toml", "pyproject.toml"):
        path = os.path.join(folder, name)
        if not os.path.isfile(path):
            continue
        if name == "codemod.toml":
            table = read_toml(path)
        else:
            table = read_toml(path, mentioning="codemod").get("tool", {}).get("codemod")
        if table is not None:
            try:
                return _checked(table)
            except ValueError as error:
                raise RunError(f"{os.path.relpath(path)}: {error}") from error
    return None


def read_toml(path: str, mentioning: str = "") -> dict[str, Any]:
    """A file that lacks the word `mentioning` is some other tool's business, valid or not."""
    try:
        with open(path, "rb") as file:
            data = file.read()
        if mentioning.encode() not in data:
            return {}
        import tomllib

        # Floats stay text, so that a tolerance is written as it was spelled.
        return tomllib.loads(data.decode("utf-8-sig"), parse_float=str)
    except (OSError, ValueError) as error:
        raise RunError(f"{os.path.relpath(path)}: {error}") from error


def _checked(table: object) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError("tool.codemod must be a table, as in [tool.codemod]")
    values = {}
    for key, value in table.items():
        if key == "tool":
            raise ValueError("write the keys at the top level here, without [tool.codemod]")
        # The flag is --rule, so either spelling is a fair guess.
        name = "rules" if key == "rule" else key
        if name not in CHECKS:
            raise ValueError(f"unknown key '{key}'. {suggestion(key, CHECKS)}")
        try:
            values[name.replace("-", "_")] = CHECKS[name](value)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from error
    refuse_contradiction(values)
    return values


def refuse_contradiction(values: Mapping[str, Any]) -> None:
    if values.get("exact") and values.keys() & {"rtol", "atol"}:
        raise ValueError("exact allows no tolerance: drop it, or drop rtol and atol")


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(wrong, choices, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from {', '.join(choices)}."


def _texts(value: object) -> tuple[str, ...]:
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return tuple(value)
    example = value if isinstance(value, str) else "..."
    raise ValueError(f'expected a list of strings, such as ["{example}"]')


def _rules(value: object) -> frozenset[str]:
    names = _texts(value)
    for name in names:
        if name not in RULES:
            raise ValueError(f"unknown rule '{name}'. {suggestion(name, RULES)}")
    return frozenset(names)


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, not {value!r}")
    return value


def _line_length(value: object) -> int:
    if type(value) is not int or value < 1:
        raise ValueError(f"expected a positive whole number, such as 88, not {value!r}")
    return value


def _matching(pattern: str, expected: str) -> Callable[[object], str]:
    def check(value: object) -> str:
        if type(value) not in (str, int) or not re.fullmatch(pattern, str(value)):
            raise ValueError(f"expected {expected}, not {value!r}")
        return str(value)

    return check


_tolerance = _matching(
    r"(?a)(0|[1-9]\d*|\d+\.\d*|\.\d+)([eE]-\d+|[eE]\+?\d\d?)?",
    "a number that is not negative, such as 1e-6",
)
CHECKS: dict[str, Callable[[object], Any]] = {
    "rules": _rules,
    "exclude": _texts,
    "exact": _switch,
    "rtol": _tolerance,
    "atol": _tolerance,
    "errors-namespace": _matching(
        r"(?a)(::)?[A-Za-z_]\w*(::[A-Za-z_]\w*)*", "a C++ namespace, such as phi or ::common"
    ),
    "enforce-header": _matching(
        r'<[^<>"\n]+>|[^<>"\n]*', "a header's path, such as paddle/common/enforce.h"
    ),
    "clang-format": _matching(r"(?!\d+$).*", "a program's name or path"),
    "line-length": _line_length,
}
