"""How a project sorts its imports, as settings for isort.

isort reads its own configuration. That of ruff's import sorter is translated into it.
"""

import os
from functools import cache
from glob import glob

import isort

from codemod.core import names
from codemod.settings.packages import top_package
from codemod.settings.tool_tables import Table, ToolConfig, strings, subtable

# What ruff does unless it is told otherwise.
_RUFF_DEFAULTS = {"profile": "black", "honor_case_in_force_sorted_sections": True}
# The keys of ruff's `lint.isort` that bear on the place of an import. isort spells them with `_`.
_RUFF_KEYS = names(
    "case-sensitive extra-standard-library force-single-line force-sort-within-sections "
    "force-to-top forced-separate from-first known-first-party known-local-folder "
    "known-third-party length-sort length-sort-straight lines-between-types no-sections"
)


def isort_settings(folder: str, ruff: ToolConfig) -> Table:
    """The arguments of `isort.Config` for the files of a folder."""
    if not _sorts_imports(ruff.table) and _is_isort_configured(folder):
        return {"settings_path": folder}
    return _translated(ruff, folder)


def _sorts_imports(ruff: Table) -> bool:
    """Older configurations have the linter's keys at the top."""
    for table in (subtable(ruff, "lint"), ruff):
        selected = {*strings(table, "select"), *strings(table, "extend-select")}
        if "isort" in table or selected & {"ALL", "I", "I001"}:
            return True
    return False


@cache
def _is_isort_configured(folder: str) -> bool:
    sources = isort.Config(settings_path=folder, quiet=True).sources
    return any(os.path.isabs(str(source["source"])) for source in sources)


def _translated(ruff: ToolConfig, folder: str) -> Table:
    table = subtable(ruff.table, "isort") | subtable(ruff.table, "lint", "isort")
    settings: Table = {**_RUFF_DEFAULTS, "directory": ruff.folder}
    for key in _RUFF_KEYS.intersection(table):
        settings[key.replace("-", "_")] = table[key]
    if "src" in ruff.table:
        settings["src_paths"] = []
        for pattern in ruff.table["src"]:
            settings["src_paths"] += glob(pattern, recursive=True) or [pattern]
    package = top_package(folder)
    is_placed = any(package in strings(settings, key) for key in settings if "known_" in key)
    if package and not is_placed and table.get("detect-same-package", True):
        settings["known_first_party"] = [*strings(settings, "known_first_party"), package]
    return settings
