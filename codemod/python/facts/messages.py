"""What the source shows of an assertion's message."""

import ast
import re
import string

from codemod.core import names
from codemod.python.facts.effects import can_be_rebound, is_effect
from codemod.python.syntax.nodes import last_name, same
from codemod.python.syntax.scopes import Binding
from codemod.python.syntax.sites import Site

# With no other word, a message only labels its values.
_LABELS = names(
    "a actual and are but close d desired did diff difference differ differs do does equal error "
    "expect expected f found g got instead is largest match max maximum mismatch not of output r "
    "received result s same should be the to value values vs want wanted was were e n abs"
)
_MEASURES = names("abs absolute fabs max amax str repr format numpy item tolist cpu detach")


def only_prints(message: ast.expr, operands: tuple[ast.expr, ...]) -> bool:
    """Whether it shows the operands or their difference, and says no more than that."""
    labels = _LABELS.union(*(_words(ast.unparse(operand)) for operand in operands))
    prints = False
    pending = [message]
    while pending:
        node = pending.pop()
        if any(same(node, operand) for operand in operands):
            prints = True
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            if not labels.issuperset(_words(node.value)):
                return False
        elif parts := _printed_parts(node):
            pending += parts
        else:
            return False
    return prints


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def _printed_parts(node: ast.expr) -> list[ast.expr]:
    """What a text, or a measure such as `abs(a - b).max()`, is made of."""
    match node:
        case ast.JoinedStr(parts) | ast.Tuple(parts):
            return parts
        case ast.FormattedValue(value):
            return [value]
        case ast.BinOp(left, ast.Sub() | ast.Mod() | ast.Add(), right):
            return [left, right]
        case ast.Call(func, arguments, []) if last_name(func) in _MEASURES:
            if isinstance(func, ast.Attribute) and (func.attr == "format" or not arguments):
                return [*arguments, func.value]
            return arguments
    return []


def is_harmless(site: Site, message: ast.expr, evaluated: list[ast.expr]) -> bool:
    """Whether it can be computed on success too. `evaluated` is what the check computes anyway."""
    return _Safety(site, evaluated).holds(message)


def is_text(node: ast.expr, site: Site, follow: bool = True) -> bool:
    match node:
        case ast.Constant(str()) | ast.JoinedStr():
            return True
        case ast.BinOp(left, ast.Mod() | ast.Add(), _):
            return is_text(left, site, follow)
        case ast.Call(ast.Attribute(template, "format" | "join")):
            return is_text(template, site, follow)
        case ast.Call(func):
            return site.scope.resolve(func) in ("builtins.str", "builtins.repr")
        case ast.Name() if follow and (values := site.scope.values(node)):
            return all(value and is_text(value, site, False) for value in values)
    return False


class _Safety:
    """Whether an expression can be computed with no failure and no effect."""

    def __init__(self, site: Site, evaluated: list[ast.expr]) -> None:
        self._site = site
        self._evaluated = evaluated
        # What is read before this offset may be gone after it.
        self._last_effect = 0
        for part in evaluated:
            for node in ast.walk(part):
                if isinstance(node, ast.expr) and is_effect(node, site.scope):
                    self._last_effect = max(self._last_effect, site.file.end(node))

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
                return all(is_text(side, self._site) and self.holds(side) for side in (left, right))
            case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), values, []):
                return _plain_fields(template) == len(values) and all(map(self.holds, values))
            case ast.Call(ast.Name("str" | "repr"), [value], []):
                return is_text(node, self._site) and self.holds(value)
            case ast.Name() if self._is_bound(node):
                return True
        return self._is_evaluated_anyway(node)

    def _fills_percent(self, template: str, values: ast.expr) -> bool:
        fields = re.findall("%.?", template.replace("%%", ""))
        # A lone name may hold a tuple, which would not fit.
        if isinstance(values, ast.Tuple):
            count = len(values.elts)
        elif is_text(values, self._site):
            count = 1
        else:
            return False
        return set(fields) <= {"%s", "%r"} and len(fields) == count and self.holds(values)

    def _is_evaluated_anyway(self, node: ast.expr) -> bool:
        if not all(isinstance(part, _LOOKUPS) for part in ast.walk(node)):
            return False
        pending: list[ast.AST] = [*self._evaluated]
        while pending:
            part = pending.pop()
            if isinstance(part, ast.expr) and same(part, node) and self._lasts(part):
                return True
            if not isinstance(part, _CONDITIONAL):
                pending += ast.iter_child_nodes(part)
        return False

    def _lasts(self, node: ast.expr) -> bool:
        if self._site.file.start(node) >= self._last_effect:
            return True
        return not any(
            isinstance(part, ast.Subscript | ast.Attribute)
            or (isinstance(part, ast.Name) and can_be_rebound(self._site.file, part.id))
            for part in ast.walk(node)
        )

    def _is_bound(self, use: ast.Name) -> bool:
        if self._last_effect and can_be_rebound(self._site.file, use.id):
            return False
        owner, found = self._site.scope.owner(use.id), self._site.scope.reaching(use.id, use)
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
