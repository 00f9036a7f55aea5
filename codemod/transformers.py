"""The public LibCST classes. They write what `codemod run` writes, through the same transformer."""

import os
from collections.abc import Iterable

import libcst as cst
from libcst.codemod import CodemodCommand

from codemod import rules as all_rules
from codemod.core import Evidence, Language, Settings
from codemod.core.engine import rewritten
from codemod.core.ignores import is_generated
from codemod.project import style
from codemod.project.discover import is_excluded, relative
from codemod.project.keys import checked
from codemod.project.settings import Projects
from codemod.python.source import PythonSource

__all__ = ["AssertionCommand", "AssertionTransformer"]


class AssertionTransformer(cst.CSTTransformer):
    """Applies the Python rules to a module: `module.visit(AssertionTransformer())`.

    It works when the visit leaves the module, so it sees what a subclass did to the nodes inside.
    """

    def __init__(
        self,
        *,
        rules: Iterable[str] | None = None,
        exact: bool | None = None,
        rtol: float | str | None = None,
        atol: float | str | None = None,
        concise: bool = False,
        line_length: int | None = None,
    ) -> None:
        super().__init__()
        given = {
            "rules": rules if rules is None or isinstance(rules, str) else list(rules),
            "exact": exact,
            "rtol": None if rtol is None else str(rtol),
            "atol": None if atol is None else str(atol),
            "concise": concise,
            "line-length": line_length,
        }
        self._settings = Settings(**checked({k: v for k, v in given.items() if v is not None}))

    def leave_Module(self, original_node: cst.Module, updated_node: cst.Module) -> cst.Module:
        width = self._settings.line_length or style.PYTHON_WIDTH
        return _migrated(updated_node, "", self._settings, width)


class AssertionCommand(CodemodCommand):
    """For `python -m libcst.tool codemod`. Each file gets the settings of its project."""

    DESCRIPTION = "Turn assertions that fail silently into ones that explain themselves."

    def transform_module_impl(self, tree: cst.Module) -> cst.Module:
        path = os.path.abspath(self.context.filename or "module.py")
        projects = Projects({})
        if is_excluded(path, projects):
            return tree
        settings = projects.of(os.path.dirname(path)).settings
        width = style.line_width(path, Language.PYTHON, settings)
        return _migrated(tree, relative(path), settings, width)


def _migrated(module: cst.Module, path: str, settings: Settings, width: int) -> cst.Module:
    source = PythonSource(path, module.code)
    if is_generated(source):
        return module
    text = rewritten(source, all_rules.apply(source, settings, width, Evidence()).findings)
    return (
        module
        if text == source.text
        else cst.parse_module(text).with_changes(encoding=module.encoding)
    )
