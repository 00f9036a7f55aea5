"""An assertion's message -> `err_msg`, which is a `str` and is computed even on success."""

import ast
import re
import string

from codemod.core import Leave
from codemod.python.syntax.nodes import is_constant, same
from codemod.python.syntax.scopes import Binding
from codemod.python.syntax.sites import Site

LAZY_MESSAGE = (
    "err_msg is computed even when the check passes, and this message could fail or have "
    "effects; simplify it or drop it, since NumPy prints the values"
)
SHADOWED_STR = "err_msg must be a str, and `str` is rebound here; make the message a str"


def usable_message(site: Site, evaluated: list[ast.expr]) -> tuple[ast.expr, bool] | None:
    """The message, and whether it needs `str()`. `evaluated` is what the check computes anyway."""
    assert site.assertion
    message = site.assertion.message
    if message is None or is_constant(message, True) or is_constant(message, None):
        return None
    if site.assertion.is_keyword and not _Safety(site, evaluated).holds(message):
        raise Leave(LAZY_MESSAGE)
    if _is_text(message, site):
        return message, False
    if site.scope.lookup("str"):
        raise Leave(SHADOWED_STR)
    return message, True


def _is_text(node: ast.expr, site: Site, follow: bool = True) -> bool:
    match node:
        case ast.Constant(str()) | ast.JoinedStr():
            return True
        case ast.BinOp(left, ast.Mod() | ast.Add(), _):
            return _is_text(left, site, follow)
        case ast.Call(ast.Attribute(template, "format" | "join")):
            return _is_text(template, site, follow)
        case ast.Call(func):
            return site.scope.resolve(func) in ("builtins.str", "builtins.repr")
        case ast.Name() if follow and (values := site.scope.values(node)):
            return all(value and _is_text(value, site, False) for value in values)
    return False


class _Safety:
    """Whether an expression can be computed with no failure and no effect."""

    def __init__(self, site: Site, evaluated: list[ast.expr]) -> None:
        self._site = site
        self._evaluated = evaluated

    def holds(self, node: ast.expr) -> bool:
        match node:
            case ast.Constant():
                return True
            case ast.JoinedStr(parts) | ast.Tuple(parts) | ast.List(parts):
                return all(map(self.holds, parts))
            case ast.FormattedValue(value, _, None):
                return self.holds(value)
            case ast.BinOp(ast.Constant(str(template)), ast.Mod(), values):
                return self._fills_percent(template, values)
            case ast.BinOp(left, ast.Add(), right):
                return all(
                    _is_text(side, self._site) and self.holds(side) for side in (left, right)
                )
            case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), values, []):
                return _plain_fields(template) == len(values) and all(map(self.holds, values))
            case ast.Call(ast.Name("str" | "repr"), [value], []):
                return _is_text(node, self._site) and self.holds(value)
            case ast.Name(name) if self._is_bound(name):
                return True
        return self._is_evaluated_anyway(node)

    def _fills_percent(self, template: str, values: ast.expr) -> bool:
        fields = re.findall("%.?", template.replace("%%", ""))
        # A lone name may hold a tuple, which would not fit.
        if isinstance(values, ast.Tuple):
            count = len(values.elts)
        elif _is_text(values, self._site):
            count = 1
        else:
            return False
        return set(fields) <= {"%s", "%r"} and len(fields) == count and self.holds(values)

    def _is_evaluated_anyway(self, node: ast.expr) -> bool:
        if not all(isinstance(part, _LOOKUPS) for part in ast.walk(node)):
            return False
        pending: list[ast.AST] = [*self._evaluated]
        while pending:
            if same(part := pending.pop(), node):
                return True
            if not isinstance(part, _CONDITIONAL):
                pending += ast.iter_child_nodes(part)
        return False

    def _is_bound(self, name: str) -> bool:
        owner = self._site.scope.owner(name)
        found = owner.bindings[name] if owner else []
        if any(isinstance(binding.statement, ast.Delete | ast.Try) for binding in found):
            return False
        if owner is not self._site.scope:
            return any(owner and binding.parent is owner.node for binding in found)
        return any(map(self._has_run, found))

    def _has_run(self, binding: Binding) -> bool:
        site, statement = self._site, binding.statement
        if isinstance(statement, ast.AnnAssign) and statement.value is None:
            return False
        if isinstance(statement, ast.For | ast.AsyncFor | ast.Match):
            return any(block is getattr(statement, "body", None) for _, block in site.path)
        return statement is site.scope.node or site.comes_after(binding)


_LOOKUPS = (ast.Name, ast.Attribute, ast.Subscript, ast.Constant, ast.Slice, ast.Tuple, ast.Load)
_CONDITIONAL = (ast.IfExp, ast.BoolOp, ast.Lambda, ast.ListComp, ast.GeneratorExp, ast.DictComp)


def _plain_fields(template: str) -> int | None:
    """The number of `{}` in a template that has no other kind of field."""
    try:
        parts = list(string.Formatter().parse(template))
    except ValueError:
        return None
    fields = [(name, spec) for _, name, spec, _ in parts if name is not None]
    return len(fields) if all(field == ("", "") for field in fields) else None
