"""The public LibCST classes. They write what `codemod run` writes, through the same transformer."""

import os
from collections.abc import Iterable

import libcst as cst
from libcst.codemod import CodemodCommand

from codemod import rules as all_rules
from codemod.core import Evidence, Language, Outcome, Settings
from codemod.core.engine import rewritten
from codemod.core.generated import is_generated
from codemod.core.paths import relative
from codemod.formatters import style
from codemod.python.source import PythonSource
from codemod.scan.discover import Job, is_excluded
from codemod.scan.runner import examine
from codemod.settings.keys import checked
from codemod.settings.projects import Projects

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
        chosen = {key: value for key, value in given.items() if value is not None}
        self._settings = Settings(**checked(chosen))

    def leave_Module(self, original_node: cst.Module, updated_node: cst.Module) -> cst.Module:
        source = PythonSource("", updated_node.code)
        if is_generated(source):
            return updated_node
        width = self._settings.line_length or style.PYTHON_WIDTH
        return _migrated(updated_node, all_rules.apply(source, self._settings, width, Evidence()))


class AssertionCommand(CodemodCommand):
    """For `python -m libcst.tool codemod`. It treats each file as `codemod run` does."""

    DESCRIPTION = "Turn assertions that fail silently into ones that explain themselves."

    def transform_module_impl(self, tree: cst.Module) -> cst.Module:
        path = os.path.abspath(self.context.filename or "module.py")
        projects = Projects({})
        if is_excluded(path, projects):
            return tree
        settings = projects.of(os.path.dirname(path)).settings
        outcome = examine(Job(relative(path), Language.PYTHON, settings), tree.bytes)
        if outcome.error:
            raise outcome.error
        return _migrated(tree, outcome)


def _migrated(module: cst.Module, outcome: Outcome) -> cst.Module:
    if outcome.source is None:
        return module
    text = rewritten(outcome.source, outcome.findings)
    if text == outcome.source.text:
        return module
    return cst.parse_module(text).with_changes(encoding=module.encoding)
