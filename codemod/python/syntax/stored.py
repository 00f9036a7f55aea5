"""A verdict that is stored in a variable just to be asserted.

These two lines are one site:

    ok = torch.equal(p, q)
    self.assertTrue(ok)
"""

import ast
from bisect import bisect_left
from collections import Counter
from itertools import pairwise

from codemod.core import names
from codemod.python.syntax.assertions import Assertion, read_assertion
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.nodes import blocks, last_line
from codemod.python.syntax.scopes import FUNCTIONS, Scope

# They reach a variable without naming it.
_INTROSPECTION = names("locals vars eval exec")


def stored_verdict(statement: ast.stmt, block: list[ast.stmt], scope: Scope) -> ast.Assign | None:
    """The assignment directly above an assertion, if its variable serves nothing else."""
    if not isinstance(scope.node, FUNCTIONS):
        return None
    index = bisect_left(block, statement.lineno, key=last_line)
    if index == 0 or block[index] is not statement:
        return None
    assignment = block[index - 1]
    name = _handed_over(assignment, statement, scope)
    if name and isinstance(assignment, ast.Assign) and name in _only_asserted(scope):
        return assignment
    return None


def with_value(assertion: Assertion, assignment: ast.Assign) -> Assertion:
    """`assert not ok` -> the assertion that the value of `ok` is false."""
    if isinstance(assertion.condition, ast.UnaryOp):
        return assertion._replace(
            condition=assignment.value, expected=not assertion.expected, by_identity=False
        )
    return assertion._replace(condition=assignment.value)


def _handed_over(assignment: ast.stmt, statement: ast.stmt, scope: Scope) -> str | None:
    """`ok = ...` and `assert ok`, or `assert not ok` -> "ok"."""
    match assignment:
        case ast.Assign([ast.Name(assigned)], _):
            node = statement.value if isinstance(statement, ast.Expr) else statement
            match read_assertion(node, scope):
                case Assertion(ast.Name(name) | ast.UnaryOp(ast.Not(), ast.Name(name))):
                    return name if name == assigned else None
    return None


@per_file
def _only_asserted(scope: Scope) -> set[str]:
    """The variables of a function that are read only by an assertion just below their value."""
    asserted: Counter[str | None] = Counter()
    read: Counter[str] = Counter()
    for node in ast.walk(scope.node):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            read[node.id] += 1
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            read[node.target.id] += 1
        elif isinstance(node, ast.Global | ast.Nonlocal):
            read.update(node.names)
        if isinstance(node, ast.stmt):
            for block in blocks(node):
                asserted.update(_handed_over(*pair, scope) for pair in pairwise(block))
    if not _INTROSPECTION.isdisjoint(read):
        return set()
    return {name for name, count in read.items() if count == asserted[name]}
