"""What the spelling of an expression shows, with no need to follow it far."""

import ast
from collections.abc import Iterable

from codemod.core import names
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.scopes import Scope

_REDUCERS = names("float int len item norm finfo max min amax amin mean std sum")
_SCALAR_FUNCTIONS = names("abs sqrt pow spacing float32 float64 max min")


def literal_numbers(node: ast.expr) -> list[complex] | None:
    """The numbers of `-1`, `[1, 2]` or `np.array([1, 2])`; None for anything else."""
    match node:
        case ast.Constant(int() | float() | complex() as number):
            return [number]
        case ast.UnaryOp(ast.USub() | ast.UAdd(), inner):
            return literal_numbers(inner)
        case ast.Call(func, [ast.List() | ast.Tuple() as inner], []) if last_name(func) in (
            "array",
            "asarray",
        ):
            return literal_numbers(inner)
        case ast.List(items) | ast.Tuple(items):
            parts = [literal_numbers(item) for item in items]
            return None if None in parts else [number for part in parts for number in part or ()]
    return None


def is_sequence(node: ast.expr) -> bool:
    """A list or a tuple, which compares as a whole."""
    return isinstance(node, ast.List | ast.Tuple) or last_name(node) == "shape"


def is_ragged(node: ast.expr) -> bool:
    rows = node.elts if isinstance(node, ast.List | ast.Tuple) else []
    return len({len(row.elts) for row in rows if isinstance(row, ast.List | ast.Tuple)}) > 1


def may_be_array(tolerance: ast.expr, operands: Iterable[ast.expr], scope: Scope) -> bool:
    """A tolerance that the source does not show, such as a parameter, is taken for a number."""
    if isinstance(tolerance, ast.Constant):
        return False
    compared = {ast.dump(operand) for operand in operands if not isinstance(operand, ast.Constant)}
    pending, seen = [tolerance], set()
    while pending:
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        if isinstance(node, ast.List | ast.Tuple | ast.ListComp) or ast.dump(node) in compared:
            return True
        match node:
            case ast.Call(func, arguments, keywords):
                name = last_name(func)
                is_method = isinstance(func, ast.Attribute) and scope.resolve(func) is None
                is_whole = len(arguments) <= (0 if is_method else 1) and not keywords
                if name == "get" or (name in _REDUCERS and is_whole):
                    continue
                if name not in _SCALAR_FUNCTIONS or not arguments:
                    return True
                pending += arguments
            case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
                pending += left, right
            case ast.BoolOp(_, choices):
                pending += choices
            case ast.UnaryOp(_, inner):
                pending.append(inner)
            case _:
                pending += filter(None, scope.values(node))
    return False
