"""What the spelling of an expression shows, with no need to follow it far."""

import ast
from collections.abc import Iterator

from codemod.python.facts.vocabulary import CONVERTERS
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.scopes import Scope

_ARRAYS = ("array", "asarray")
_LOOKUPS = (ast.Name, ast.Attribute, ast.Constant)


def _leaves(node: ast.expr) -> Iterator[ast.expr]:
    """`np.array([[1, x], [3, 4]])` -> 1, x, 3, 4"""
    match node:
        case ast.List(items) | ast.Tuple(items):
            for item in items:
                yield from _leaves(item)
        case ast.Call(function, [ast.List() | ast.Tuple() as inner], []) if (
            last_name(function) in _ARRAYS
        ):
            yield from _leaves(inner)
        case _:
            yield node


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
    constants = (each for each in map(_constant, _leaves(node)) if each is not None)
    first = next(constants, None)
    return any(other != first for other in constants)


def whole_number(node: ast.expr) -> int | None:
    """Of a literal such as `3` or `-1`."""
    number = _constant(node)
    return number if type(number) is int else None


def is_ragged(node: ast.expr) -> bool:
    """Such as `[[1], [2, 3]]`."""
    if not isinstance(node, ast.List | ast.Tuple):
        return False
    lengths = {len(row.elts) for row in node.elts if isinstance(row, ast.List | ast.Tuple)}
    return len(lengths) > 1


def spellings(node: ast.expr, scope: Scope) -> list[ast.expr]:
    """The expression itself and, for a name, what it is bound to."""
    return [node, *filter(None, scope.values(node))]
