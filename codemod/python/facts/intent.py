"""Signs that code which looks like a slip is meant as it stands."""

import ast
import re

from codemod.core import names
from codemod.python.facts import places
from codemod.python.syntax.nodes import called_name
from codemod.python.syntax.sites import Site
from codemod.python.testing import is_checking

_ARRAY_LIBRARIES = names("numpy paddle pandas scipy torch jax cupy")
# The names of context managers that do not watch for an exception or a warning end so.
_HARMLESS_CONTEXTS = ("guard", "no_grad", "subTest", "Directory", "errstate", "printoptions")
_MASK_OR_QUERY = re.compile(r"^is|mask|flag|objects|query|_set$|^filter")
_MESSAGE = re.compile(r"(?i)msg|message|err|info|desc|hint|reason|str|repr|name")
_PREDICATE = re.compile(
    r"_*(?:is|has|can|all|any|check|callable|exists|startswith|endswith|ok|bool)"
    r"|match|search|.*(?:equal|close|valid|success|found|flag|ed$)"
)
_ABOUT_THE_CALL = re.compile(
    r"(?i)all_?close|is_?close|array_equal|equal_all|time_|bench|error|raise|xfail|warn|crash|leak|smoke"
)
_ABOUT_SAMENESS = re.compile(
    r"(?i)nan|(?<![a-z])eq|equal|close|compar|assert|reflex|itself|_self|same|ident|determin"
    r"|repeat|consisten|cache|hash"
)
_ABOUT_REDUCTION = re.compile(r"(?:^|_)(?:all|any)(?:_|$)|All|Any|(?i:reduc|logical|bool)")


def is_in_test(site: Site) -> bool:
    """Directly in a function that tests. A nested one may be run to see it raise."""
    functions = site.functions
    return len(functions) == 1 and is_checking(functions[0].name)


def may_be_watched(site: Site) -> bool:
    """Under `with` or `try`, a statement may be run to see it raise."""
    for guard in places.guards(site.path):
        if not isinstance(guard, ast.With):
            return True
        for item in guard.items:
            call = item.context_expr
            if not isinstance(call, ast.Call) or not called_name(call).endswith(_HARMLESS_CONTEXTS):
                return True
    return False


def is_about_the_call(site: Site) -> bool:
    """Code that tests, times or warms up a comparison calls it for no result."""
    names_around = [*site.definitions, *map(called_name, site.decorators)]
    return any(map(_ABOUT_THE_CALL.search, names_around))


def is_about_sameness(site: Site) -> bool:
    """A test of `==`, of NaN, of determinism or of an assertion compares a value with itself."""
    file = site.file
    line_above = file.source.before(file.source.line_start(site.start) - 1)
    comments = re.findall("#.*", f"{line_above}\n{file.source.after(site.end)}")
    has_nan = any(re.search(r"(?i)nan|\bnat\b", file.text(node)) for node in site.functions)
    return has_nan or any(map(_ABOUT_SAMENESS.search, site.definitions + comments))


def is_about_reduction(site: Site) -> bool:
    """A test of `all` itself, or a file in which it is not an array's."""
    is_named_so = any(map(_ABOUT_REDUCTION.search, site.definitions))
    return is_named_so or not site.file.imports_any(_ARRAY_LIBRARIES)


def may_be_mask(node: ast.expr) -> bool:
    is_verdict = isinstance(node, ast.Compare | ast.BoolOp | ast.UnaryOp)
    return is_verdict or _MASK_OR_QUERY.search(called_name(node)) is not None


def is_named_as_predicate(node: ast.expr) -> bool:
    return _PREDICATE.match(called_name(node).lower()) is not None


def is_named_as_message(node: ast.expr) -> bool:
    return _MESSAGE.search(called_name(node)) is not None
