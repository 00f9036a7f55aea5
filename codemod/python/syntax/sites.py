"""Find the statements that may be sites, each with its surroundings."""

import ast
import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from codemod.core import Context, Memo, Source
from codemod.python.syntax import prefilter
from codemod.python.syntax.assertions import Assertion, read_assertion
from codemod.python.syntax.comparisons import Comparison, read_comparison
from codemod.python.syntax.module import Module
from codemod.python.syntax.nodes import blocks, first_line, own_nodes
from codemod.python.syntax.scopes import DEFINITIONS, Binding, Scope

_TEST_PATH = re.compile(r"(?i)(?:^|[/_.])(?:unit)?test|tests?(?:\.py$|/)|conftest")
# A compound statement, and the one of its blocks that leads to the site.
Step = tuple[ast.stmt, list[ast.stmt]]


class File(Module):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source)
        self.context = context
        self.scope = Scope(self.tree, None, ":=" in source.text)
        candidates = prefilter.candidates(source.text, lambda: context.triggers)
        self.candidate_lines = sorted(map(source.line, candidates))
        # The first statement that asserts a comparison: a new import must come before it.
        self.first_site: ast.stmt | None = None
        self.once = Memo()

    @cached_property
    def libraries(self) -> frozenset[str]:
        """The top-level packages that the file imports anywhere."""
        found: set[str] = set()
        pending = [self.tree.body]
        while pending:
            for statement in pending.pop():
                if isinstance(statement, ast.Import):
                    found.update(alias.name for alias in statement.names)
                elif isinstance(statement, ast.ImportFrom):
                    found.add("" if statement.level else statement.module or "")
                else:
                    pending += blocks(statement)
        found.update(re.findall(r"""importorskip\(\s*["']([\w.]+)""", self.source.text))
        return frozenset(name.partition(".")[0] for name in found)

    def imports_any(self, libraries: frozenset[str]) -> bool:
        is_mentioned = self.once(libraries, lambda: any(n in self.source.text for n in libraries))
        return is_mentioned and not self.libraries.isdisjoint(libraries)


@dataclass
class Site:
    file: File
    scope: Scope
    path: tuple[Step, ...]
    statement: ast.stmt
    node: ast.stmt | ast.Call
    assertion: Assertion | None

    def __post_init__(self) -> None:
        self.stands_alone = self.node is self.statement
        self.start, self.end = self.file.span(self.node)

    @cached_property
    def comparison(self) -> Comparison | None:
        return read_comparison(self.assertion, self.scope) if self.assertion else None

    @property
    def definitions(self) -> list[str]:
        """The names of the classes and functions around the site, outermost first."""
        return [step.name for step, _ in self.path if isinstance(step, DEFINITIONS)]

    @property
    def decorators(self) -> list[ast.expr]:
        return [node for step, _ in self.path for node in getattr(step, "decorator_list", ())]

    def comes_after(self, binding: Binding) -> bool:
        """Whether every way to the site leads past the binding."""
        on_path = binding.block is self.file.tree.body or any(
            binding.block is block for _, block in self.path
        )
        return on_path and self.file.start(binding.statement) < self.start

    @property
    def is_in_tests(self) -> bool:
        names = (*self.definitions, self.file.source.path.replace(os.sep, "/"))
        return any(map(_TEST_PATH.search, names))


def find_sites(source: Source, context: Context) -> Iterator[Site]:
    file = File(source, context)
    for site in _search(file, file.tree.body, file.scope, ()):
        if file.first_site is None and site.comparison:
            file.first_site = site.path[0][0] if site.path else site.statement
        yield site


def _search(
    file: File, block: list[ast.stmt], scope: Scope, path: tuple[Step, ...]
) -> Iterator[Site]:
    lines = file.candidate_lines
    for statement in block:
        index = bisect_left(lines, first_line(statement))
        if index == len(lines):
            return
        if lines[index] > (statement.end_lineno or 0):
            continue
        inner_blocks = blocks(statement)
        if not inner_blocks or lines[index] <= inner_blocks[0][0].lineno:
            yield from _sites_of(file, statement, scope, path)
        inner = scope
        if isinstance(statement, DEFINITIONS):
            inner = Scope(statement, scope, scope.has_walrus)
        for inner_block in inner_blocks:
            yield from _search(file, inner_block, inner, (*path, (statement, inner_block)))


def _sites_of(
    file: File, statement: ast.stmt, scope: Scope, path: tuple[Step, ...]
) -> Iterator[Site]:
    whole = statement.value if isinstance(statement, ast.Expr) else statement
    if (assertion := read_assertion(whole, scope)) or whole is not statement:
        yield Site(file, scope, path, statement, statement, assertion)
    if not assertion:
        for node in own_nodes(statement):
            if isinstance(node, ast.Call) and (assertion := read_assertion(node, scope)):
                yield Site(file, scope, path, statement, node, assertion)
