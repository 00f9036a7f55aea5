"""The tables that configure formatters and linters for a folder, found as those tools do."""

import os
from functools import cache
from typing import Any, NamedTuple

from codemod.core.paths import upwards
from codemod.files import git
from codemod.settings.projects import SettingsError, read_toml, tool_table

Table = dict[str, Any]


class ToolConfig(NamedTuple):
    folder: str
    table: Table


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
def other_config(folder: str, places: tuple[tuple[str, str], ...]) -> ToolConfig | None:
    """The nearest of these files that has its section. The keys are spelled with `_`."""
    for name, section in places:
        path = os.path.join(folder, name)
        table = _table(path, section) if name.endswith(".toml") else _ini_section(path, section)
        if table is not None:
            spelled = {key.lower().replace("-", "_"): value for key, value in table.items()}
            return ToolConfig(folder, spelled)
    parent = os.path.dirname(folder)
    if git.is_root(folder) or parent == folder:
        return None
    return other_config(parent, places)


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
    """With the top-level keys that it inherits."""
    table = _table(path, "ruff") or {}
    if "extend" not in table:
        return table
    name = os.path.expanduser(os.path.expandvars(str(table["extend"])))
    base = os.path.normpath(os.path.join(os.path.dirname(path), name))
    if base == path or base in extended_by:
        raise SettingsError(path, f"extend: {table['extend']} leads in a circle")
    if not os.path.isfile(base):
        raise SettingsError(path, f"extend: {table['extend']} is no file")
    return _ruff_table(base, (*extended_by, path)) | table


@cache
def _table(path: str, tool: str) -> Table | None:
    if not os.path.isfile(path):
        return None
    if os.path.basename(path) == "pyproject.toml":
        return tool_table(path, tool)
    return read_toml(path)
