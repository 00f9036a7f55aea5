"""Find the statements that may be sites, each with its surroundings."""

import ast
import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from codemod.core import Context, Source
from codemod.python.syntax import prefilter
from codemod.python.syntax.assertions import Assertion, read_assertion
from codemod.python.syntax.bounds import read_bound
from codemod.python.syntax.caching import forget_file, per_file
from codemod.python.syntax.checks import read_check
from codemod.python.syntax.comparisons import Comparison, read_comparison, read_stored
from codemod.python.syntax.module import Module
from codemod.python.syntax.nodes import blocks, first_line, last_line, own_nodes
from codemod.python.syntax.scopes import DEFINITIONS, FUNCTIONS, IMPORTS, Binding, Definition, Scope

_IMPORT_OR_SKIP = re.compile(r"""importorskip\(\s*["']([\w.]+)""")
# A compound statement, and the one of its blocks that leads to the site.
Step = tuple[ast.stmt, list[ast.stmt]]
# A statement, its scope, and the steps from the module down to it.
Place = tuple[ast.stmt, Scope, tuple[Step, ...]]


class File(Module):
    """A parsed file, with its scopes and what it imports."""

    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source)
        self.context = context
        candidates = prefilter.candidates(source.text, lambda: context.triggers)
        self.candidate_lines = sorted(map(source.line, candidates))
        self._walrus_lines = self.lines_with(":=")
        self.scope = Scope(self.tree, None, self._walrus_lines)
        self._scopes: dict[ast.AST, Scope] = {}

    def scope_of(self, node: Definition, outer: Scope) -> Scope:
        if node not in self._scopes:
            self._scopes[node] = Scope(node, outer, self._walrus_lines)
        return self._scopes[node]

    def lines_with(self, pattern: str) -> list[int]:
        return [self.source.line(found.start()) for found in re.finditer(pattern, self.source.text)]

    def statements_on(self, lines: list[int]) -> Iterator[Place]:
        """The statements on these sorted lines. Of a compound one, only the head counts."""
        return self._search(lines, self.tree.body, self.scope, ())

    def _search(
        self, lines: list[int], block: list[ast.stmt], scope: Scope, path: tuple[Step, ...]
    ) -> Iterator[Place]:
        position = 0
        while position < len(block):
            statement = block[position]
            index = bisect_left(lines, first_line(statement))
            if index == len(lines):
                return
            line = lines[index]
            if line > last_line(statement):
                position = bisect_left(block, line, position, key=last_line)
                continue
            position += 1
            inner_blocks = blocks(statement)
            if not inner_blocks or line <= inner_blocks[0][0].lineno:
                yield statement, scope, path
            inner_scope = scope
            if isinstance(statement, DEFINITIONS):
                inner_scope = self.scope_of(statement, scope)
            for inner in inner_blocks:
                yield from self._search(lines, inner, inner_scope, (*path, (statement, inner)))

    def statements_in(
        self, block: list[ast.stmt], scope: Scope
    ) -> Iterator[tuple[ast.stmt, Scope]]:
        """At any depth, each with its scope."""
        for statement in block:
            yield statement, scope
            inner = self.scope_of(statement, scope) if isinstance(statement, DEFINITIONS) else scope
            for inner_block in blocks(statement):
                yield from self.statements_in(inner_block, inner)

    def calls_on(self, pattern: str) -> Iterator[tuple[ast.Call, Scope, tuple[Step, ...]]]:
        """All calls in the statements whose text has a match."""
        for statement, scope, path in self.statements_on(self.lines_with(pattern)):
            for node in own_nodes(statement):
                if isinstance(node, ast.Call):
                    yield node, scope, path

    @cached_property
    def imports(self) -> list[ast.Import | ast.ImportFrom]:
        """The import statements of all scopes."""
        places = self.statements_on(self.lines_with("import"))
        return [statement for statement, _, _ in places if isinstance(statement, IMPORTS)]

    @cached_property
    def libraries(self) -> frozenset[str]:
        """The top-level packages that the file imports anywhere. A relative import is of ""."""
        modules = _IMPORT_OR_SKIP.findall(self.source.text)
        for statement in self.imports:
            if isinstance(statement, ast.Import):
                modules += [alias.name for alias in statement.names]
            else:
                modules.append("" if statement.level else statement.module)
        return frozenset(module.partition(".")[0] for module in modules)

    def imports_any(self, libraries: frozenset[str]) -> bool:
        return not self.libraries.isdisjoint(libraries)

    @per_file
    def mentions(self, text: str) -> bool:
        return text in self.source.text

    @property
    def module_name(self) -> str:
        return os.path.basename(self.source.path).removesuffix(".py")

    def is_same_name(self, spelled: str | None, full_name: str) -> bool:
        """In pkg/tests/test_a.py, "..utils.close" is the same name as "pkg.utils.close"."""
        if not spelled or not spelled.startswith("."):
            return spelled == full_name
        rest = spelled.lstrip(".")
        folders = [name for name in self.source.path.split("/")[:-1] if name != ".."]
        levels_up = len(spelled) - len(rest) - 1
        parts = folders[: max(len(folders) - levels_up, 0)] + rest.split(".")
        parts = [name for name in parts if name != "__init__"]
        # The path may start above the package, or inside it, so only the ends are compared.
        pairs = zip(reversed(parts), reversed(full_name.split(".")), strict=False)
        return all(ours == theirs for ours, theirs in pairs)


@dataclass(eq=False)
class Site:
    """An assertion, or an expression that stands as a statement."""

    file: File
    scope: Scope
    path: tuple[Step, ...]
    statement: ast.stmt
    # The statement, or an assertion's call within it.
    node: ast.stmt | ast.Call
    assertion: Assertion | None
    # It stands for what the author of a defect meant, which the text does not say.
    is_repair: bool = False

    def __post_init__(self) -> None:
        self.stands_alone = self.node is self.statement
        self.start, self.end = self.file.span(self.node)

    @cached_property
    def comparison(self) -> Comparison | None:
        if self.assertion is None:
            return None
        return read_comparison(self.assertion, self.scope) or read_stored(
            self.assertion, self.scope
        )

    @cached_property
    def bound(self) -> Comparison | None:
        return self.assertion and read_bound(self.assertion, self.scope)

    @cached_property
    def check(self) -> Comparison | None:
        """Of a statement such as `np.testing.assert_allclose(a, b)`."""
        if self.assertion or not isinstance(self.statement, ast.Expr):
            return None
        return read_check(self.statement.value, self.scope)

    @property
    def definitions(self) -> list[str]:
        """The names of the classes and functions around the site, outermost first."""
        return [step.name for step, _ in self.path if isinstance(step, DEFINITIONS)]

    @property
    def functions(self) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
        """The functions around the site, outermost first."""
        return [step for step, _ in self.path if isinstance(step, FUNCTIONS)]

    @property
    def decorators(self) -> list[ast.expr]:
        """Those of all classes and functions around the site."""
        found = []
        for step, _ in self.path:
            if isinstance(step, DEFINITIONS):
                found += step.decorator_list
        return found

    def comes_after(self, binding: Binding) -> bool:
        """Whether every way to the site leads past the binding."""
        blocks_around = [self.file.tree.body, *(block for _, block in self.path)]
        is_inside = any(block is binding.block for block in blocks_around)
        return is_inside and self.file.start(binding.statement) < self.start


def find_sites(source: Source, context: Context) -> Iterator[Site]:
    try:
        yield from _sites_in(File(source, context))
    finally:
        forget_file()


def _sites_in(file: File) -> Iterator[Site]:
    for statement, scope, path in file.statements_on(file.candidate_lines):
        whole = statement.value if isinstance(statement, ast.Expr) else statement
        if assertion := read_assertion(whole, scope):
            yield Site(file, scope, path, statement, statement, assertion)
            continue
        if isinstance(statement, ast.Expr):
            yield Site(file, scope, path, statement, statement, None)
        # An assertion may be part of an expression, as in `lambda: self.assertTrue(x)`.
        for node in own_nodes(statement):
            if isinstance(node, ast.Call) and (assertion := read_assertion(node, scope)):
                yield Site(file, scope, path, statement, node, assertion)
