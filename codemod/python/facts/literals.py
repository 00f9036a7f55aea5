"""What the spelling of an expression shows, with no need to follow it far."""

import ast
from collections.abc import Iterable, Iterator

from codemod.core import names
from codemod.python.facts.vocabulary import CONVERTERS
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.scopes import Scope

_LOOKUPS = (ast.Name, ast.Attribute, ast.Constant)
_REDUCERS = names("float int len item norm finfo max min amax amin mean std sum")
_SCALAR_FUNCTIONS = names("abs sqrt pow spacing float32 float64 max min")


def _leaves(node: ast.expr) -> Iterator[ast.expr]:
    """`np.array([[1, x], [3, 4]])` -> 1, x, 3, 4"""
    match node:
        case ast.List(items) | ast.Tuple(items):
            for item in items:
                yield from _leaves(item)
        case ast.Call(function, [ast.List() | ast.Tuple() as inner], []) if _makes_array(function):
            yield from _leaves(inner)
        case _:
            yield node


def _makes_array(function: ast.expr) -> bool:
    return last_name(function) in ("array", "asarray")


def _constant(node: ast.expr) -> object:
    """The value of `1`, `-1` or `"a"`; None for anything else."""
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() | complex() as number)):
            return -number
        case ast.UnaryOp(ast.UAdd(), ast.Constant(number)):
            return number
    return None


def literal_numbers(node: ast.expr) -> list[complex] | None:
    """The numbers of `-1`, `[1, 2]` or `np.array([1, 2])`; None for anything else."""
    numbers: list[complex] = []
    for leaf in _leaves(node):
        number = _constant(leaf)
        if not isinstance(number, int | float | complex):
            return None
        numbers.append(number)
    return numbers


def is_literal(node: ast.expr) -> bool:
    """Whether it spells all its numbers or texts out, as `torch.tensor([1], dtype=int)` does."""
    if isinstance(node, ast.Call) and last_name(node.func) in CONVERTERS and node.args:
        settings = [*node.args[1:], *(keyword.value for keyword in node.keywords)]
        is_plain = all(isinstance(part, _LOOKUPS) for part in settings)
        return is_plain and is_literal(node.args[0])
    return all(_constant(leaf) is not None for leaf in _leaves(node))


def has_two_different_constants(node: ast.expr) -> bool:
    seen = set()
    for leaf in _leaves(node):
        seen.add(_constant(leaf))
        if len(seen - {None}) > 1:
            return True
    return False


def is_ragged(node: ast.expr) -> bool:
    """Such as `[[1], [2, 3]]`."""
    if not isinstance(node, ast.List | ast.Tuple):
        return False
    lengths = {len(row.elts) for row in node.elts if isinstance(row, ast.List | ast.Tuple)}
    return len(lengths) > 1


def spellings(node: ast.expr, scope: Scope) -> list[ast.expr]:
    """The expression itself and, for a name, what it is bound to."""
    return [node, *filter(None, scope.values(node))]


def may_be_array(tolerance: ast.expr, operands: Iterable[ast.expr], scope: Scope) -> bool:
    """A tolerance that the source does not show, such as a parameter, is taken for a number."""
    if isinstance(tolerance, ast.Constant):
        return False
    compared = {ast.dump(operand) for operand in operands if not isinstance(operand, ast.Constant)}
    # A name may be bound to an expression that holds it, so each node is looked at once.
    parts = [tolerance]
    for node in parts:
        if isinstance(node, ast.List | ast.Tuple | ast.ListComp) or ast.dump(node) in compared:
            return True
        sources = _sources_of_number(node, scope)
        if sources is None:
            return True
        parts += [source for source in sources if source not in parts]
    return False


def _sources_of_number(node: ast.expr, scope: Scope) -> list[ast.expr] | None:
    """It is a number if all of these are. None if it may be an array in any case."""
    match node:
        case ast.Call(function, arguments, keywords):
            name = last_name(function)
            is_method = isinstance(function, ast.Attribute) and scope.resolve(function) is None
            has_axis = bool(keywords) or len(arguments) > (0 if is_method else 1)
            if name == "get" or (name in _REDUCERS and not has_axis):
                return []
            return arguments if name in _SCALAR_FUNCTIONS and arguments else None
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            return [left, right]
        case ast.BoolOp(_, choices):
            return choices
        case ast.UnaryOp(_, inner):
            return [inner]
    return list(filter(None, scope.values(node)))
