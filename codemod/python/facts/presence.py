"""Whether an operand may be None, as a gradient is before `backward()` has run."""

import ast
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice

from codemod.python.facts import origins
from codemod.python.facts import vocabulary as known
from codemod.python.facts.array_types import type_made_by
from codemod.python.facts.effects import may_have_effects
from codemod.python.facts.values import Form
from codemod.python.facts.walk import value_of
from codemod.python.libraries import owner
from codemod.python.syntax.bindings import attribute_of_self
from codemod.python.syntax.nodes import blocks, called_name, is_constant, last_line, same
from codemod.python.syntax.scopes import DEFINITIONS, Scope
from codemod.python.syntax.sites import File, Site

# These bounds keep the time linear.
_DEEPEST = 4
_MOST_ORIGINS = 8
_MOST_STATEMENTS = 40

_COMPUTED = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.JoinedStr, ast.ListComp)
_WRITTEN_OUT = (ast.List, ast.Tuple, ast.Dict)
# What stands in one of these may not be computed at all.
_CONDITIONAL = (ast.Or, ast.IfExp, ast.Lambda, ast.comprehension)


def may_be_none(site: Site, operand: ast.expr) -> bool:
    """False if the test builds it, computes it, or has used it as None could not be used."""
    value = value_of(site, operand)
    if value.is_free_of_nan and value.form is not Form.UNKNOWN:
        return False
    if _is_made(site.file, operand, site.scope, _DEEPEST):
        return False
    return not (_is_reference(operand) and _was_used(site, operand))


def side_to_guard(site: Site, operands: Sequence[ast.expr]) -> int | None:
    """The operand that a line above the site can test for None, if there is one."""
    if not site.file.starts_line(site.node):
        return None
    for side in (1, 0):
        operand, other = operands[side], operands[1 - side]
        # The other side may be what fills it in.
        is_independent = isinstance(operand, ast.Name) or not may_have_effects(other, site.scope)
        is_first = site.file.start(operand) < site.file.start(other)
        is_one_line = operand.lineno == operand.end_lineno
        if _is_reference(operand) and is_one_line and (is_independent or is_first):
            return side
    return None


def _is_made(file: File, node: ast.expr | None, scope: Scope, depth: int) -> bool:
    if node is None or depth == 0:
        return False
    if isinstance(node, ast.Name) or attribute_of_self(node):
        found = list(islice(_origins(file, node, scope), _MOST_ORIGINS + 1))
        is_known = 0 < len(found) <= _MOST_ORIGINS
        return is_known and all(_is_made(file, *origin, depth - 1) for origin in found)
    match node:
        case ast.Call(function) if full_name := scope.resolve(function):
            return bool(type_made_by(full_name))
        case ast.Attribute(_, member) | ast.Call(ast.Attribute(_, member)):
            return member in known.NEVER_NONE
        case ast.Subscript(_, index):
            return isinstance(index, ast.Slice | ast.Tuple)
        case ast.Constant(constant):
            return constant is not None
    return isinstance(node, _COMPUTED + _WRITTEN_OUT)


def _origins(file: File, node: ast.expr, scope: Scope) -> Iterator[origins.Origin]:
    if isinstance(node, ast.Name):
        return origins.of_name(file, node, scope)
    return origins.of_attribute(file, called_name(node), scope)


def _is_reference(node: ast.expr) -> bool:
    """Such as `model.layers[0].weight.grad`, which can be read twice."""
    match node:
        case ast.Attribute(inner):
            return _is_reference(inner)
        case ast.Subscript(inner, index):
            is_plain = isinstance(index, ast.Constant | ast.UnaryOp) or _is_reference(index)
            return is_plain and _is_reference(inner)
    return isinstance(node, ast.Name)


def _was_used(site: Site, reference: ast.expr) -> bool:
    """By a statement that has certainly run since it got its value."""
    bound_at = 0
    for node in ast.walk(reference):
        if isinstance(node, ast.Name):
            lines = [binding.statement.lineno for binding in site.scope.reaching(node.id, node)]
            bound_at = max([bound_at, *lines])
    code = site.file.text(reference)
    for statement in islice(_statements_above(site), _MOST_STATEMENTS):
        if statement.lineno <= bound_at:
            return False
        text = site.file.text(statement)
        # Any other statement may reset an attribute or an item.
        if not isinstance(reference, ast.Name) and "assert" not in text.partition("(")[0]:
            return False
        if code in text and not blocks(statement) and _needs(statement, reference, site.scope):
            return True
    return False


def _statements_above(site: Site) -> Iterator[ast.stmt]:
    """Those of the blocks around the site, within its function. The nearest comes first."""
    inner = site.statement
    for outer, block in reversed(site.path):
        position = bisect_left(block, inner.lineno, key=last_line)
        yield from (block[index] for index in reversed(range(position)))
        if isinstance(outer, DEFINITIONS):
            return
        inner = outer


def _needs(statement: ast.stmt, reference: ast.expr, scope: Scope) -> bool:
    """Whether the statement fails if the reference is None."""
    nodes = list(ast.walk(statement))
    if any(isinstance(node, _CONDITIONAL) for node in nodes):
        return False
    needed = [part for node in nodes for part in _needed_by(node, scope)]
    match statement:
        case ast.Assert(ast.Compare(value, [ast.IsNot()], [other])) if is_constant(other, None):
            needed.append(value)
        case ast.Assert(ast.Call(ast.Name("isinstance"), [value, ast.Name() | ast.Attribute()])):
            needed.append(value)
    return any(same(part, reference) for part in needed)


def _needed_by(node: ast.AST, scope: Scope) -> list[ast.expr]:
    match node:
        case ast.Attribute(value) | ast.Subscript(value):
            return [value]
        case ast.BinOp(left, operator, right) if not isinstance(operator, ast.Mod):
            return [left, right]
        case ast.Call(function, arguments):
            if called_name(function) in ("len", "assertIsNotNone", "assertIsInstance"):
                return arguments[:1]
            library, name = owner(scope.resolve(function))
            if library and library.array_class and name in library.functions:
                return arguments[:2]
    return []
