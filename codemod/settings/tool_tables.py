"""The tables that configure formatters and linters for a folder, found as those tools do."""

import os
from functools import cache
from typing import Any, NamedTuple

from codemod.files import git
from codemod.files.paths import upwards
from codemod.settings.projects import SettingsError, read_toml, tool_table

Table = dict[str, Any]


class ToolConfig(NamedTuple):
    folder: str
    table: Table


@cache
def black_config(folder: str) -> ToolConfig | None:
    for ancestor in upwards(folder):
        table = _table(os.path.join(ancestor, "pyproject.toml"), "black")
        if table is not None:
            return ToolConfig(ancestor, table)
        if git.is_root(ancestor):
            break
    return None


@cache
def ruff_config(folder: str) -> ToolConfig | None:
    """The nearest file decides alone: it inherits only what it names in `extend`."""
    for ancestor in upwards(folder):
        for name in (".ruff.toml", "ruff.toml", "pyproject.toml"):
            path = os.path.join(ancestor, name)
            if _table(path, "ruff") is not None:
                return ToolConfig(ancestor, _ruff_table(path))
    return None


@cache
def other_tool_table(folder: str, places: tuple[tuple[str, str], ...]) -> Table | None:
    """The nearest of these files that has its section. The keys are spelled with `_`."""
    for name, section in places:
        path = os.path.join(folder, name)
        table = _table(path, section) if name.endswith(".toml") else _ini_section(path, section)
        if table is not None:
            return {key.lower().replace("-", "_"): value for key, value in table.items()}
    parent = os.path.dirname(folder)
    if git.is_root(folder) or parent == folder:
        return None
    return other_tool_table(parent, places)


def _ini_section(path: str, section: str) -> Table | None:
    if not os.path.isfile(path):
        return None
    import configparser

    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes="#")
    try:
        parser.read(path, "utf-8-sig")
    except (configparser.Error, UnicodeError) as error:
        raise SettingsError(path, str(error).partition("\n")[0]) from error
    return dict(parser[section]) if section in parser else None


def subtable(table: Table, *keys: str) -> Table:
    """`table["lint"]["isort"]`, or an empty one."""
    for key in keys:
        inner = table.get(key)
        if not isinstance(inner, dict):
            return {}
        table = inner
    return table


def strings(table: Table, key: str) -> list[str]:
    """The strings of a list in the table. What is wrong with it is for its own tool to report."""
    value = table.get(key)
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, str)]


def _ruff_table(path: str, extended_by: tuple[str, ...] = ()) -> Table:
    """With what it inherits, and with `src` as absolute paths."""
    table = dict(_table(path, "ruff") or {})
    if "src" in table:
        table["src"] = [_named_in(path, name) for name in strings(table, "src")]
    if "extend" not in table:
        return table
    base = _named_in(path, str(table["extend"]))
    if base == path or base in extended_by:
        raise SettingsError(path, f"extend: {table['extend']} leads in a circle")
    if not os.path.isfile(base):
        raise SettingsError(path, f"extend: {table['extend']} is no file")
    return _merged(_ruff_table(base, (*extended_by, path)), table)


def _named_in(path: str, name: str) -> str:
    expanded = os.path.expanduser(os.path.expandvars(name))
    return os.path.normpath(os.path.join(os.path.dirname(path), expanded))


def _merged(base: Table, own: Table) -> Table:
    merged = base | own
    for key in base.keys() & own.keys():
        if isinstance(base[key], dict) and isinstance(own[key], dict):
            merged[key] = _merged(base[key], own[key])
    return merged


@cache
def _table(path: str, tool: str) -> Table | None:
    if not os.path.isfile(path):
        return None
    if os.path.basename(path) == "pyproject.toml":
        return tool_table(path, tool)
    return read_toml(path)
