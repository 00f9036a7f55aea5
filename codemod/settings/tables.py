"""The tables in which a project describes its own assertions."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from codemod.core.settings import Helper, OwnMacros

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
    _check_keys(table, required=("replace", "with"), optional=("defaults", "message"))
    full = rf"{_NAME}(\.{_NAME})+"
    defaults = table.get("defaults", {})
    if not isinstance(defaults, dict):
        raise ValueError('defaults: expected a table, such as { rtol = "1e-05" }')
    replace = _text(
        table,
        "replace",
        rf"{full}|\.{_NAME}",
        "a full name or a method, such as mylib.close or .equals",
    )
    assertion = _text(table, "with", full, "a full name, such as mylib.testing.assert_close")
    keywords = tuple((name, _default(name, code)) for name, code in defaults.items())
    message = None
    if "message" in table:
        message = _text(table, "message", _NAME, "a keyword, such as err_msg")
    return Helper(replace, assertion, keywords, message)


def _default(name: str, value: object) -> str:
    code = str(value).strip()
    if "\n" in code or code.endswith(",") or not _is_one_argument(name, code):
        raise ValueError(f'defaults: {name}: expected Python code, such as "1e-05", not {value!r}')
    return code


def _is_one_argument(name: str, code: str) -> bool:
    """Parses it as it will stand in a call, where `1, b=2` or `1)(2` would do harm."""
    import ast

    try:
        call = ast.parse(f"f({name}={code})", mode="eval").body
    except (SyntaxError, ValueError):
        return False
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
        return False
    return [keyword.arg for keyword in call.keywords] == [name]


def target(value: object) -> str | OwnMacros:
    if not isinstance(value, dict):
        from codemod.cpp.families import TARGETS

        if not isinstance(value, str) or value not in TARGETS:
            raise ValueError(f"unknown target {value!r}. {suggestion(str(value), TARGETS)}")
        return value
    _check_keys(value, required=("header", "check", "message"), optional=("throw",))
    message = _text(value, "message", "arguments|stream", '"arguments" or "stream"')
    # A stream may be opened with arguments, as in LOG(FATAL_THROW).
    opening = r"(\([\w:, ]*\))?" if message == "stream" else ""
    header = _text(value, "header", HEADER, "a header's path, such as util/errors.h")
    check = _text(value, "check", MACRO, "a macro's name, such as MY_ENFORCE")
    throw = ""
    if "throw" in value:
        throw = _text(value, "throw", MACRO + opening, "a macro's name, such as MY_THROW")
    return OwnMacros(header, check, throw, message)


def _check_keys(
    table: dict[str, Any], required: Collection[str], optional: Collection[str]
) -> None:
    known = (*required, *optional)
    for key in table:
        if key not in known:
            raise ValueError(f"unknown key '{key}'. {suggestion(key, known)}")
    for key in required:
        if key not in table:
            raise ValueError(f"the key '{key}' is missing")


def _text(table: dict[str, Any], key: str, pattern: str, expected: str) -> str:
    value = table[key]
    if not isinstance(value, str) or not re.fullmatch(pattern, value):
        raise ValueError(f"{key}: expected {expected}, not {value!r}")
    return value
