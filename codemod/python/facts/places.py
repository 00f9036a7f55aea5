"""Reasons to leave an assertion that lie in the code around it."""

import ast
from collections.abc import Iterator

from codemod.core import Leave, Reason, names
from codemod.python.facts.origins import ancestors
from codemod.python.facts.vocabulary import TEST_FRAMEWORKS
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.scopes import DEFINITIONS, FUNCTIONS, Scope
from codemod.python.syntax.sites import File, Site, Step
from codemod.python.testing import is_test

NOT_A_STATEMENT = Reason("the assertion is part of an expression", "make it a statement of its own")
OTHER_EXCEPTION = Reason(
    "the code around it expects another exception, and a shape mismatch would turn from "
    "ValueError into AssertionError",
    "move the assertion out of it",
)
MESSAGE_MATCHED = Reason(
    "the code around it looks at the error's text, which would change", "update both by hand"
)
MODEL_CODE = Reason(
    "it is in a model or a compiled function, where a tracer cannot follow a testing call",
    "keep it",
)
SHIPPED = Reason(
    "this `assert` ships with the package, and the new call is slower and runs under `python -O`",
    "keep it, or name the file in `test-files`",
)

_COMPILERS = names(
    "jit njit pjit to_static declarative script script_method trace compile function"
)
# The ends of the full names of functions that compile the function that they are given.
_COMPILING = ("to_static", "jit", "jit.script", "jit.trace", "torch.compile")
_MODEL_PACKAGES = ("paddle.nn.", "torch.nn.", "flax.", "equinox.", "haiku.", "keras.")
_FAILURES = names("AssertionError Exception BaseException")
_EXPECTERS = names(
    "raises assertRaises assertRaisesRegex assertRaisesRegexp suppress assert_raises "
    "assert_raises_regex"
)


def guards(path: tuple[Step, ...]) -> list[ast.stmt]:
    """The `try` and `with` statements of the innermost function whose main block is on the path."""
    found: list[ast.stmt] = []
    for statement, block in reversed(path):
        if isinstance(statement, DEFINITIONS):
            break
        is_guard = isinstance(statement, ast.Try | ast.TryStar | ast.With | ast.AsyncWith)
        if is_guard and block is getattr(statement, "body", None):
            found.append(statement)
    return found


def refuse_place(site: Site) -> None:
    """Leaves a site where no other assertion could stand."""
    if not site.stands_alone:
        raise Leave(NOT_A_STATEMENT)
    reason = _expectation_on(site.path)
    if reason is None and site.functions:
        reason = _expectation_of_callers(site.file, site.functions[-1].name)
    if reason:
        raise Leave(reason)


def refuse_shipped_code(site: Site) -> None:
    is_keyword = site.assertion is not None and site.assertion.is_keyword
    if is_keyword and site.file.context.is_shipped and not is_in_tests(site):
        raise Leave(SHIPPED)


def is_in_tests(site: Site) -> bool:
    """Some packages keep their tests in the module that they test."""
    is_in_test = any(is_test(name.lstrip("_")) for name in site.definitions)
    return site.file.context.is_test or is_in_test


def _expectation_on(path: tuple[Step, ...]) -> Reason | None:
    """Whether the code on the way to a statement counts on the way in which it fails."""
    for statement, _ in path:
        for decorator in getattr(statement, "decorator_list", ()):
            for keyword in getattr(decorator, "keywords", ()):
                if keyword.arg == "raises" and _is_other_exception(keyword.value):
                    return OTHER_EXCEPTION
    for guard in guards(path):
        if reason := _expectation_of_guard(guard):
            return reason
    return None


def _expectation_of_guard(guard: ast.stmt) -> Reason | None:
    for handler in getattr(guard, "handlers", ()):
        if handler.type and _is_other_exception(handler.type):
            return OTHER_EXCEPTION
        if handler.name or "exc_info" in map(last_name, ast.walk(handler)):
            return MESSAGE_MATCHED
    for item in getattr(guard, "items", ()):
        call = item.context_expr
        if not isinstance(call, ast.Call) or last_name(call.func) not in _EXPECTERS:
            continue
        given = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg != "msg")]
        exceptions = given if last_name(call.func) == "suppress" else given[:1]
        if any(map(_is_other_exception, exceptions)):
            return OTHER_EXCEPTION
        if len(given) > len(exceptions) or item.optional_vars:
            return MESSAGE_MATCHED
    return None


def _is_other_exception(node: ast.expr) -> bool:
    exceptions = node.elts if isinstance(node, ast.Tuple) else [node]
    return not _FAILURES.issuperset(map(last_name, exceptions))


@per_file
def _expectation_of_callers(file: File, function: str) -> Reason | None:
    """Of the file's calls of a helper, direct or through other helpers."""
    helpers = [function]
    for helper in helpers:
        if is_test(helper):
            continue
        for call, _, path in file.calls_on(rf"{helper}\b"):
            if reason := _expectation_of_call(call, helper):
                return reason
            if last_name(call.func) != helper:
                continue
            if reason := _expectation_on(path):
                return reason
            callers = [step.name for step, _ in path if isinstance(step, FUNCTIONS)]
            if callers and callers[-1] not in helpers:
                helpers.append(callers[-1])
    return None


def _expectation_of_call(call: ast.Call, helper: str) -> Reason | None:
    """Of `assertRaises(ValueError, helper, ...)`."""
    name = last_name(call.func)
    if name not in _EXPECTERS or helper not in map(last_name, call.args):
        return None
    if _is_other_exception(call.args[0]):
        return OTHER_EXCEPTION
    return MESSAGE_MATCHED if "regex" in name.lower() else None


def refuse_model_code(site: Site) -> None:
    scope = site.scope
    for decorator in map(_applied_function, site.decorators):
        name = scope.resolve(decorator) or last_name(decorator)
        if name.rpartition(".")[2] in _COMPILERS:
            raise Leave(MODEL_CODE)
    if any(receiver.endswith(_COMPILING) for receiver in _receivers(site)):
        raise Leave(MODEL_CODE)
    if scope.enclosing_class and _is_model(site.file, scope.enclosing_class):
        raise Leave(MODEL_CODE)


def _applied_function(decorator: ast.expr) -> ast.expr:
    """`jit`, `jit(static_argnums=0)` and `partial(jit, static_argnums=0)` -> `jit`"""
    if not isinstance(decorator, ast.Call):
        return decorator
    if last_name(decorator.func) == "partial" and decorator.args:
        return decorator.args[0]
    return decorator.func


@per_file
def _is_model(file: File, owner: Scope) -> bool:
    outer = owner.parent or owner
    for ancestor in ancestors(file, owner):
        for base in getattr(ancestor.node, "bases", ()):
            name = outer.resolve(base) or ""
            is_like_model = name.endswith(("Layer", "Module")) and "Test" not in name
            if is_like_model or name.startswith(_MODEL_PACKAGES):
                return True
    return False


def _receivers(site: Site) -> Iterator[str]:
    """The imported functions to which a function around the site is given, as in `jit(f)`."""
    for function in site.functions:
        if not is_test(function.name):
            yield from _receivers_of(site.file, function.name)


@per_file
def _receivers_of(file: File, name: str) -> set[str]:
    found = set()
    for call, scope, _ in file.calls_on(rf"{name}\b(?!\()"):
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        if name in map(last_name, arguments):
            found.add(scope.resolve(call.func) or "")
    return found


def may_be_traced(site: Site, tracing_packages: frozenset[str]) -> bool:
    """JAX traces nested functions, those that it is given, and those under unknown decorators."""
    if len(site.functions) > 1:
        return True
    if any(receiver.partition(".")[0] in tracing_packages for receiver in _receivers(site)):
        return True
    for function in site.functions:
        for decorator in map(_applied_function, function.decorator_list):
            package = (site.scope.resolve(decorator) or "").partition(".")[0]
            if package != "builtins" and package not in TEST_FRAMEWORKS:
                return True
    return False
