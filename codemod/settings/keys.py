"""The keys of a settings file, which are flags too, and what each may hold."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from codemod.rules import RULES
from codemod.settings.tables import HEADER, MACRO, helpers, suggestion, target


def checked(table: object) -> dict[str, Any]:
    """{"line-length": 80} -> {"line_length": 80}. A wrong key or value raises ValueError."""
    if not isinstance(table, dict):
        raise ValueError("tool.codemod must be a table, as in [tool.codemod]")
    known = CHECKS | TABLES
    values = {}
    for key, value in table.items():
        if key == "tool":
            raise ValueError("write the keys at the top level here, without [tool.codemod]")
        # The flag is --rule, so either spelling is a fair guess.
        name = key + "s" if key in ("rule", "extend-rule") else key
        if name not in known:
            raise ValueError(f"unknown key '{key}'. {suggestion(key, known)}")
        try:
            values[name.replace("-", "_")] = known[name](value)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from error
    refuse_contradiction(values)
    return values


def refuse_contradiction(values: Mapping[str, Any]) -> None:
    if values.get("exact") and values.keys() & {"rtol", "atol"}:
        raise ValueError("exact allows no tolerance: drop it, or drop rtol and atol")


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


def _prefixes(value: object) -> tuple[str, ...]:
    check = _matching(MACRO, "the start of a macro's name, such as ABSL_")
    if isinstance(value, str):
        value = [value]
    return tuple(map(check, _texts(value)))


_tolerance = _matching(
    r"(?a)(0|[1-9]\d*|\d+\.\d*|\.\d+)([eE]-\d+|[eE]\+?\d\d?)?",
    "a number that is not negative, such as 1e-6",
)
CHECKS: dict[str, Callable[[object], Any]] = {
    "rules": _rules,
    "extend-rules": _rules,
    "exclude": _texts,
    "exact": _switch,
    "concise": _switch,
    "rtol": _tolerance,
    "atol": _tolerance,
    "errors-namespace": _matching(
        r"(?a)(::)?[A-Za-z_]\w*(::[A-Za-z_]\w*)*", "a C++ namespace, such as phi or ::common"
    ),
    "glog-prefix": _prefixes,
    "target": target,
    "enforce-header": _matching(HEADER, "a header's path, such as paddle/common/enforce.h"),
    "clang-format": _matching(r"(?!\d+$).*", "a program's name or path"),
    "line-length": _line_length,
}
# These have no flag.
TABLES: dict[str, Callable[[object], Any]] = {"helper": helpers, "test-files": _texts}
