"""The tables in which a project describes its own assertions."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from codemod.core.settings import Helper, Target

_NAME = r"[^\W\d]\w*"
MACRO = r"[A-Za-z_][A-Za-z\d_]*"
HEADER = r'<[^<>"\n]+>|[^<>"\n]*'


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(wrong, choices, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from {', '.join(choices)}."


def helpers(value: object) -> tuple[Helper, ...]:
    if not isinstance(value, list) or not all(isinstance(table, dict) for table in value):
        raise ValueError("expected a list of tables, each under a heading in double brackets")
    found = tuple(map(_helper, value))
    for number, helper in enumerate(found):
        if any(helper.replace == other.replace for other in found[:number]):
            raise ValueError(f"replace: '{helper.replace}' is declared twice")
    return found


def _helper(table: dict[str, Any]) -> Helper:
    check_keys(table, required=("replace", "with"), optional=("defaults", "message"))
    full = rf"{_NAME}(\.{_NAME})+"
    defaults = table.get("defaults", {})
    if not isinstance(defaults, dict):
        raise ValueError('defaults: expected a table, such as { rtol = "1e-05" }')
    return Helper(
        text(
            table,
            "replace",
            rf"{full}|\.{_NAME}",
            "a full name or a method, such as mylib.close or .equals",
        ),
        text(table, "with", full, "a full name, such as mylib.testing.assert_close"),
        tuple((name, _default(name, code)) for name, code in defaults.items()),
        text(table, "message", _NAME, "a keyword, such as err_msg") if "message" in table else None,
    )


def _default(name: str, value: object) -> str:
    import ast

    code = str(value).strip()
    try:
        # As it will stand in a call, so that it is one argument and hides no bracket.
        call = ast.parse(f"f({name}={code})", mode="eval").body
    except (SyntaxError, ValueError):
        call = None
    if (
        not (
            isinstance(call, ast.Call)
            and isinstance(call.func, ast.Name)
            and [k.arg for k in call.keywords] == [name]
        )
        or "\n" in code
        or code.endswith(",")
    ):
        raise ValueError(f'defaults: {name}: expected Python code, such as "1e-05", not {value!r}')
    return code


def target(value: object) -> str | Target:
    if not isinstance(value, dict):
        from codemod.cpp.families import TARGETS

        if not isinstance(value, str) or value not in TARGETS:
            raise ValueError(f"unknown target {value!r}. {suggestion(str(value), TARGETS)}")
        return value
    check_keys(value, required=("header", "check", "message"), optional=("throw",))
    message = text(value, "message", "arguments|stream", '"arguments" or "stream"')
    # A stream may be opened with arguments, as in LOG(FATAL_THROW).
    opening = r"(\([\w:, ]*\))?" if message == "stream" else ""
    return Target(
        text(value, "header", HEADER, "a header's path, such as util/errors.h"),
        text(value, "check", MACRO, "a macro's name, such as MY_ENFORCE"),
        text(value, "throw", MACRO + opening, "a macro's name, such as MY_THROW")
        if "throw" in value
        else "",
        message,
    )


def check_keys(table: dict[str, Any], required: Collection[str], optional: Collection[str]) -> None:
    for key in table:
        if key not in (known := (*required, *optional)):
            raise ValueError(f"unknown key '{key}'. {suggestion(key, known)}")
    for key in required:
        if key not in table:
            raise ValueError(f"the key '{key}' is missing")


def text(table: dict[str, Any], key: str, pattern: str, expected: str) -> str:
    if not isinstance(value := table[key], str) or not re.fullmatch(pattern, value):
        raise ValueError(f"{key}: expected {expected}, not {value!r}")
    return value
