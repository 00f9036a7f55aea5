"""How to spell a numpy.testing function at a site, and the import that this may need."""

import ast
import re
import sys
from functools import partial
from itertools import pairwise

from codemod.core import Edit, Leave
from codemod.python.syntax.nodes import first_line
from codemod.python.syntax.scopes import DEFINITIONS, Binding, Scope
from codemod.python.syntax.sites import File, Site

NO_FREE_NAME = "both `np` and `numpy` mean something else here; import numpy under a free name"
_SKIP = re.compile(r"""[\w.]*importorskip\(\s*["']numpy\b""")
_IMPORTS = (ast.Import, ast.ImportFrom)


def spell(site: Site, function: str) -> tuple[str, tuple[Edit, ...]]:
    """The file's own spelling if it has one, else a new one with its import."""
    assert site.comparison
    for target, suffix in ((f"numpy.testing.{function}", ""), ("numpy.testing", f".{function}")):
        if name := _imported_as(site, target):
            return name + suffix, ()
    suffix = f".testing.{function}"
    for used in site.comparison.functions:
        if isinstance(used, ast.Attribute) and _is_working_numpy(site, used.value):
            return ast.unparse(used.value) + suffix, ()
    if name := _imported_as(site, "numpy") or _through_helper(site):
        return name + suffix, ()
    for name, statement in (("np", "import numpy as np"), ("numpy", "import numpy")):
        if _is_free(site, name):
            at_top = partial(_import_edit, site.file, statement)
            edit = _behind_guard(site, statement) or site.file.once(statement, at_top)
            return name + suffix, (edit,)
    raise Leave(NO_FREE_NAME)


def _is_working_numpy(site: Site, node: ast.expr) -> bool:
    """The old statement used it, so it is there: unless nothing at all provides the name."""
    is_provided = (
        not isinstance(node, ast.Name) or site.scope.lookup(node.id) or site.scope.lookup("*")
    )
    return bool(is_provided) and site.scope.resolve(node) == "numpy"


def _imported_as(site: Site, target: str) -> str | None:
    for scope in site.scope.chain:
        for name, binding in scope.imports:
            if (
                binding.imports == target
                and name != "*"
                and site.scope.resolve(ast.Name(name)) == target
                and site.scope.owner(name) is scope
                and _is_in_force(site, scope, binding)
            ):
                return name
    return None


def _through_helper(site: Site) -> str | None:
    """`g.np`, in a file that reaches NumPy so elsewhere."""
    for scope in site.scope.chain:
        for name, binding in scope.imports:
            spelling = ast.Attribute(ast.Name(name), "np")
            if (
                site.scope.resolve(spelling) == "numpy"
                and _is_in_force(site, scope, binding)
                and _mentions(site.file, f"{name}.np.")
            ):
                return f"{name}.np"
    return None


def _mentions(file: File, text: str) -> bool:
    pattern = rf"{re.escape(text)}(?<![\w.]{re.escape(text)})"
    return file.once(text, lambda: re.search(pattern, file.source.text) is not None)


def _is_in_force(site: Site, scope: Scope, binding: Binding) -> bool:
    if site.comes_after(binding):
        return True
    # An optional import is the file's way to get NumPy, and a second one would defeat it.
    is_optional = isinstance(binding.parent, ast.Try) and binding.parent in scope.node.body
    if binding.parent is not scope.node and not is_optional:
        return False
    start = site.file.start(binding.statement)
    if start < site.start:
        return True
    # A later import serves a function only if nothing can call the function before it.
    in_function = isinstance(site.scope.node, ast.FunctionDef | ast.AsyncFunctionDef)
    between = (s for s in scope.node.body if site.start < site.file.start(s) < start)
    return (
        in_function
        and scope is not site.scope
        and all(isinstance(s, (*DEFINITIONS, *_IMPORTS)) or s is binding.parent for s in between)
    )


def _is_free(site: Site, name: str) -> bool:
    """Whether a new import at the top would be what the name means, here and everywhere."""
    if site.scope.owner(name) not in (None, site.file.scope):
        return False
    bindings = site.file.scope.lookup(name)
    return all(binding.imports == "numpy" for binding in bindings) and (
        site.file.scope.resolve(ast.Name(name)) == "numpy"
    )


def _behind_guard(site: Site, statement: str) -> Edit | None:
    """Where a file can do without NumPy, the import goes after the statement that tries it."""
    assert site.comparison
    file, source = site.file, site.file.source
    names = (node.id for node in site.comparison.functions if isinstance(node, ast.Name))
    bindings = (binding for name in names for binding in site.scope.lookup(name))
    guards = [b.statement for b in bindings if b.imports and b.parent is not file.tree]
    if file.once("skips", lambda: "importorskip" in source.text):
        around = (file.tree.body, *(block for _, block in site.path))
        calls = (s for block in around for s in block if isinstance(s, ast.Expr))
        guards += [s for s in calls if file.end(s) < site.start and _SKIP.match(file.text(s))]
    for guard in guards:
        start, end = file.start(guard), file.end(guard)
        if not source.before(start).strip() and source.after(end).strip()[:1] in ("", "#"):
            at = source.next_line_start(end)
            # Formatters want a blank line between an import and other code.
            breaks = 1 + (isinstance(guard, ast.Expr) and bool(source.after(at).strip()))
            return Edit(at, at, source.indent(start) + statement + source.newline(end) * breaks)
    return None


def _import_edit(file: File, statement: str) -> Edit:
    source, body = file.source, file.tree.body
    head = body[: body.index(file.first_site or body[0]) + 1]
    # Only where a line ends between two statements can a new line go in.
    gaps = [(a, b) for a, b in pairwise(head) if (a.end_lineno or 0) < first_line(b)]

    def insert(at: int, blank_before: int, blank_after: int) -> Edit:
        newline = source.newline(at)
        return Edit(at, at, newline * blank_before + statement + newline * (1 + blank_after))

    imports = [s for s in head if isinstance(s, _IMPORTS) and s.col_offset == 0]
    third_party = [s for s in imports if _root(s) not in sys.stdlib_module_names]
    # Sorted as isort would: `import` before `from`, and relative imports in a block of their own.
    earlier = [s for s in third_party if isinstance(s, ast.Import) and _root(s) < "numpy"]
    if third_party and not earlier:
        return insert(_above_comments(file, third_party[0]), 0, int(not _root(third_party[0])))
    docstring = body[:1] if ast.get_docstring(file.tree) is not None else []
    anchor = (earlier or imports or docstring or [None])[-1]
    for previous, _ in gaps:
        if anchor and previous.lineno >= anchor.lineno:
            at = source.next_line_start(file.end(previous))
            return insert(at, int(previous not in third_party), 0)
    if anchor:
        # The site shares a line with what must come first.
        return Edit(file.end(anchor), file.end(anchor), f"; {statement}")
    return insert(_above_comments(file, body[0]), 0, 2 if isinstance(body[0], DEFINITIONS) else 1)


def _root(statement: ast.Import | ast.ImportFrom) -> str:
    if isinstance(statement, ast.Import):
        return statement.names[0].name.partition(".")[0]
    return "" if statement.level else (statement.module or "").partition(".")[0]


def _above_comments(file: File, statement: ast.stmt) -> int:
    """Before a statement and the comments on it, but below those that open the file."""
    source = file.source
    index = file.tree.body.index(statement)
    floor = file.tree.body[index - 1].end_lineno or 0 if index else 0
    line = first_line(statement)
    while line - 1 > floor and source.after(source.line_starts[line - 2]).startswith("#"):
        line -= 1
    # The first two lines may hold a coding line, which works nowhere else.
    return source.line_starts[(first_line(statement) if line <= 2 and not index else line) - 1]
