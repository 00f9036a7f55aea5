"""A test class may define its own `assertTrue`, which need not raise."""

import ast

from codemod.core import Reason
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.sites import File, Site

OWN_WRAPPER = Reason(
    "the file defines its own version of this assertion method, which may not raise",
    "keep the call, or give that method another name",
)


def calls_own_wrapper(site: Site) -> bool:
    """Whether the `assertTrue` of `self.assertTrue(...)` may be one that the file defines."""
    callee = site.assertion and site.assertion.callee
    if not isinstance(callee, ast.Attribute) or site.scope.resolve(callee):
        return False
    return _defines(site.file, callee.attr)


@per_file
def _defines(file: File, method: str) -> bool:
    return file.mentions(f"def {method}(") or bool(file.lines_with(rf"{method}\s*[=:]"))
