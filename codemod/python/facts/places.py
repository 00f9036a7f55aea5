"""Reasons to leave an assertion that lie in the code around it."""

import ast
from functools import partial

from codemod.core import Leave, names
from codemod.python.facts.origins import ancestors
from codemod.python.facts.vocabulary import TEST_FRAMEWORKS
from codemod.python.syntax.nodes import last_name, own_nodes
from codemod.python.syntax.scopes import DEFINITIONS, Scope
from codemod.python.syntax.sites import File, Site

NOT_A_STATEMENT = "the assertion is part of an expression; make it a statement of its own"
OTHER_EXCEPTION = (
    "the block expects another exception, and a shape mismatch would turn from ValueError into "
    "AssertionError; move the assertion out of it"
)
MESSAGE_MATCHED = "the block looks at the error's text, which would change; update both by hand"
MODEL_CODE = (
    "it is in a model or a compiled function, where a tracer cannot follow a testing call; keep it"
)

_COMPILERS = names(
    "jit njit pjit to_static declarative script script_method trace compile function"
)
# The ends of the full names of functions that compile or trace the function that they are given.
_COMPILING = ("to_static", "jit", "jit.script", "jit.trace", "torch.compile")
_TRACING = ("grad", "vmap", "pmap", "jacfwd", "jacrev", "hessian", "scan", "jvp", "vjp")
_MODEL_PACKAGES = ("paddle.nn.", "torch.nn.", "flax.", "equinox.", "haiku.", "keras.")
_FAILURES = frozenset({"AssertionError", "Exception", "BaseException"})
_EXPECTERS = names(
    "raises assertRaises assertRaisesRegex assertRaisesRegexp suppress assert_raises "
    "assert_raises_regex"
)


def guards(site: Site) -> list[ast.stmt]:
    """The `try` and `with` statements of this function whose main block holds the site."""
    found: list[ast.stmt] = []
    for statement, block in reversed(site.path):
        if isinstance(statement, DEFINITIONS):
            break
        if isinstance(statement, ast.Try | ast.TryStar | ast.With | ast.AsyncWith):
            found += [statement] if block is statement.body else []
    return found


def refuse_place(site: Site) -> None:
    """Leaves a site where no other assertion could stand."""
    if not site.stands_alone:
        raise Leave(NOT_A_STATEMENT)
    keywords = (keyword for node in site.decorators for keyword in getattr(node, "keywords", ()))
    expected = [keyword.value for keyword in keywords if keyword.arg == "raises"]
    reads_error = False
    for statement in guards(site):
        handlers: list[ast.ExceptHandler] = getattr(statement, "handlers", [])
        expected += filter(None, (handler.type for handler in handlers))
        reads_error = reads_error or any(map(_reads_error, handlers))
        for item in getattr(statement, "items", ()):
            expected += _expected_by(item)
    types = [t for node in expected for t in (node.elts if isinstance(node, ast.Tuple) else [node])]
    if not _FAILURES.issuperset(map(last_name, types)):
        raise Leave(OTHER_EXCEPTION)
    if reads_error:
        raise Leave(MESSAGE_MATCHED)


def _expected_by(item: ast.withitem) -> list[ast.expr]:
    call = item.context_expr
    if not isinstance(call, ast.Call) or (name := last_name(call.func)) not in _EXPECTERS:
        return []
    given = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg != "msg")]
    if name == "suppress":
        return given
    if given and last_name(given[0]) in _FAILURES and (len(given) > 1 or item.optional_vars):
        raise Leave(MESSAGE_MATCHED)
    return given[:1]


def _reads_error(handler: ast.ExceptHandler) -> bool:
    """Raising it again, or from it, reads nothing."""
    nodes = [node for statement in handler.body for node in ast.walk(statement)]
    raised = [part for n in nodes if isinstance(n, ast.Raise) for part in (n.exc, n.cause)]
    named = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute))
    return any(last_name(n) in (handler.name, "exc_info") and n not in raised for n in named)


def refuse_model_code(site: Site) -> None:
    file, scope = site.file, site.scope
    decorators = (node for decorator in site.decorators for node in _callables(decorator))
    is_compiled = any(_is_compiler(node, scope) for node in decorators)
    if is_compiled or _is_handed_to(site, _COMPILING):
        raise Leave(MODEL_CODE)
    if (owner := scope.enclosing_class) and file.once(
        ("model", owner), partial(_is_model, file, owner)
    ):
        raise Leave(MODEL_CODE)


def _callables(decorator: ast.expr) -> list[ast.expr]:
    if not isinstance(decorator, ast.Call):
        return [decorator]
    return decorator.args[:1] if last_name(decorator.func) == "partial" else [decorator.func]


def _is_compiler(node: ast.expr, scope: Scope) -> bool:
    return (scope.resolve(node) or last_name(node)).rpartition(".")[2] in _COMPILERS


def _is_model(file: File, owner: Scope) -> bool:
    outer = owner.parent or owner
    bases = (base for scope in ancestors(file, owner) for base in getattr(scope.node, "bases", ()))
    for name in filter(None, map(outer.resolve, bases)):
        if name.startswith(_MODEL_PACKAGES) or (
            name.endswith(("Layer", "Module")) and "Test" not in name
        ):
            return True
    return False


def _is_handed_to(site: Site, callees: tuple[str, ...]) -> bool:
    """Whether a function around the site is the first argument of one, as in `to_static(f)`."""
    file = site.file

    def handed() -> set[str]:
        named = (callee for callee in callees if all(map(file.mentions, callee.split("."))))
        lines = sorted(n for c in named for n in file.lines_with(rf"{c.rpartition('.')[2]}\("))
        return {
            last_name(node.args[0])
            for statement, scope, _ in file.statements_on(lines)
            for node in own_nodes(statement)
            if isinstance(node, ast.Call)
            and node.args
            and (scope.resolve(node.func) or "").endswith(callees)
        }

    return any(function.name in file.once(callees, handed) for function in site.functions)


def may_be_traced(site: Site) -> bool:
    """JAX traces nested functions, and any that is decorated by other than a test framework."""
    decorators = (node for f in site.functions for d in f.decorator_list for node in _callables(d))
    packages = {(site.scope.resolve(node) or "").partition(".")[0] for node in decorators}
    is_decorated = not packages <= TEST_FRAMEWORKS | {"builtins"}
    return len(site.functions) > 1 or is_decorated or _is_handed_to(site, _TRACING)
