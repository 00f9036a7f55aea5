"""Recognise a call of a library's own assertion, such as `np.testing.assert_almost_equal(a, b)`."""

import ast

from codemod.core import Trigger
from codemod.python.libraries import LIBRARIES
from codemod.python.syntax.assertions import bind_arguments
from codemod.python.syntax.comparisons import HIDDEN_ARGUMENTS, Comparison
from codemod.python.syntax.scopes import Scope


def triggers(rule: str | None = None) -> list[Trigger]:
    """For the assertions that this rule replaces; by default, for all."""
    found = []
    for library in LIBRARIES.values():
        for full_name, check in library.checks.items():
            if rule in (None, check.rule):
                name = frozenset({full_name.rpartition(".")[2]})
                mention = library.package if library.array_class else ""
                found.append(Trigger(name, pattern=r"[\s\\]*\(", is_bare=True, mention=mention))
    return found


def read_check(call: ast.expr, scope: Scope) -> Comparison | None:
    if not isinstance(call, ast.Call):
        return None
    full_name = scope.resolve(call.func) or ""
    library = LIBRARIES.get(full_name.partition(".")[0])
    if library is None or full_name not in library.checks:
        return None
    check = library.checks[full_name]
    options, is_complete = bind_arguments(call, check.parameters)
    operands = tuple(options.pop(side) for side in check.parameters[:2] if side in options)
    comparison = Comparison(
        check.kind,
        call,
        library,
        operands=operands,
        options=options,
        functions=[call.func],
        check=check,
    )
    if not is_complete or len(operands) != 2:
        comparison.leave(HIDDEN_ARGUMENTS)
    return comparison
