"""Find the statements that may be sites, each with its surroundings."""

import ast
import os
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from codemod.core import Context, Memo, Source
from codemod.core.engine import Divisible
from codemod.core.lazy import lazy
from codemod.python.syntax import prefilter
from codemod.python.syntax.assertions import Assertion, read_assertion
from codemod.python.syntax.bounds import read_bound
from codemod.python.syntax.comparisons import Comparison, read_comparison
from codemod.python.syntax.module import Module
from codemod.python.syntax.nodes import blocks, first_line, own_nodes
from codemod.python.syntax.scopes import DEFINITIONS, FUNCTIONS, Binding, Definition, Scope

_TEST_PATH = re.compile(r"(?i)(?:^|[/_.])(?:unit)?test|tests?(?:\.py$|/)|conftest")
_SKIPPED_FOR = re.compile(r"""importorskip\(\s*["']([\w.]+)""")
# A compound statement, and the one of its blocks that leads to the site.
Step = tuple[ast.stmt, list[ast.stmt]]
Place = tuple[ast.stmt, Scope, tuple[Step, ...]]


class File(Module):
    def __init__(self, source: Source, context: Context) -> None:
        candidates = prefilter.candidates(source.text, lambda: context.triggers)
        self.candidate_lines = sorted(map(source.line, candidates))
        super().__init__(source, self.candidate_lines)
        self.context = context
        self._walruses = self.lines_with(":=")
        self.scope = Scope(self.tree, None, self._walruses)
        self.once = Memo()
        self._scopes: dict[ast.AST, Scope] = {}

    def scope_of(self, node: Definition, outer: Scope) -> Scope:
        if node not in self._scopes:
            self._scopes[node] = Scope(node, outer, self._walruses)
        return self._scopes[node]

    def lines_with(self, pattern: str) -> list[int]:
        return [self.source.line(found.start()) for found in re.finditer(pattern, self.source.text)]

    def statements_on(self, lines: list[int]) -> Iterator[Place]:
        """Those that stand on one of these sorted lines, a compound one with its first lines."""
        return self._search(lines, self.tree.body, self.scope, ())

    def _search(
        self, lines: list[int], block: list[ast.stmt], scope: Scope, path: tuple[Step, ...]
    ) -> Iterator[Place]:
        position = 0
        while position < len(block):
            index = bisect_left(lines, first_line(block[position]))
            if index == len(lines):
                return
            if lines[index] > (block[position].end_lineno or 0):
                position = bisect_left(
                    block, lines[index], position, key=lambda s: s.end_lineno or 0
                )
                continue
            statement, position = block[position], position + 1
            inner_blocks = blocks(statement)
            if not inner_blocks or lines[index] <= inner_blocks[0][0].lineno:
                yield statement, scope, path
            inner = self.scope_of(statement, scope) if isinstance(statement, DEFINITIONS) else scope
            for inner_block in inner_blocks:
                yield from self._search(
                    lines, inner_block, inner, (*path, (statement, inner_block))
                )

    @lazy
    def packages(self) -> dict[Scope, set[str]]:
        """The top-level packages that each scope imports. A relative import is of ""."""
        found: dict[Scope, set[str]] = {}
        for statement, scope, _ in self.statements_on(self.lines_with(r"import\b|importorskip")):
            if isinstance(statement, ast.Import):
                modules = [alias.name for alias in statement.names]
            elif isinstance(statement, ast.ImportFrom):
                modules = ["" if statement.level else statement.module or ""]
            else:
                modules = [] if blocks(statement) else _SKIPPED_FOR.findall(self.text(statement))
            found.setdefault(scope, set()).update(name.partition(".")[0] for name in modules)
        return found

    @lazy
    def libraries(self) -> frozenset[str]:
        """The top-level packages that the file imports anywhere."""
        return frozenset[str]().union(*self.packages.values())

    def imports_any(self, libraries: frozenset[str]) -> bool:
        is_mentioned = self.once(libraries, lambda: any(map(self.mentions, libraries)))
        return is_mentioned and not self.libraries.isdisjoint(libraries)

    def mentions(self, text: str) -> bool:
        return self.once(("mentions", text), lambda: text in self.source.text)

    @property
    def module_name(self) -> str:
        return os.path.basename(self.source.path).removesuffix(".py")

    def is_same_name(self, spelled: str | None, full_name: str) -> bool:
        """`spelled` may be relative to this file, as in `..utils.close`."""
        if not spelled or not spelled.startswith("."):
            return spelled == full_name
        rest = spelled.lstrip(".")
        folders = [name for name in self.source.path.split("/")[:-1] if name != ".."]
        levels_up = len(spelled) - len(rest) - 1
        found = [*folders[: max(len(folders) - levels_up, 0)], *rest.split(".")]
        found = [name for name in found if name != "__init__"]
        # The path may start above the package, or inside it.
        return all(a == b for a, b in zip(found[::-1], full_name.split(".")[::-1], strict=False))


@dataclass
class Site(Divisible):
    file: File
    scope: Scope
    path: tuple[Step, ...]
    statement: ast.stmt
    node: ast.stmt | ast.Call
    assertion: Assertion | None
    # For one part of `p and q`, the others.
    siblings: Sequence[ast.expr] = ()

    def __post_init__(self) -> None:
        self.stands_alone = self.node is self.statement
        self.start, self.end = self.file.span(self.node)

    def parts(self) -> "list[Site]":
        assertion, source = self.assertion, self.file.source
        if not (
            assertion and assertion.expected and not assertion.by_identity and self.stands_alone
        ):
            return []
        conditions = _conjuncts(assertion.condition)
        if len(conditions) < 2 or source.before(self.start).strip():
            return []
        # A comment, and the effect of a message, belong to the whole.
        message = ast.walk(assertion.message) if assertion.message else ()
        is_computed = (
            any(isinstance(node, ast.Call) for node in message) and not assertion.is_keyword
        )
        if is_computed or "#" in source.text[self.start : self.end]:
            return []
        return [
            replace(
                self,
                assertion=assertion._replace(condition=own),
                siblings=[c for c in conditions if c is not own],
            )
            for own in conditions
        ]

    @lazy
    def comparison(self) -> Comparison | None:
        return read_comparison(self.assertion, self.scope) if self.assertion else None

    @lazy
    def bound(self) -> Comparison | None:
        return read_bound(self.assertion, self.scope) if self.assertion else None

    @property
    def definitions(self) -> list[str]:
        """The names of the classes and functions around the site, outermost first."""
        return [step.name for step, _ in self.path if isinstance(step, DEFINITIONS)]

    @property
    def functions(self) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
        return [step for step, _ in self.path if isinstance(step, FUNCTIONS)]

    @property
    def decorators(self) -> list[ast.expr]:
        return [node for step, _ in self.path for node in getattr(step, "decorator_list", ())]

    def sees_any(self, libraries: frozenset[str]) -> bool:
        """Whether the module, or a function around the site, imports one of them."""
        return self.file.imports_any(libraries) and any(
            not libraries.isdisjoint(self.file.packages.get(scope, ()))
            for scope in self.scope.chain
        )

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


def _conjuncts(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        return [part for value in node.values for part in _conjuncts(value)]
    return [node]


def find_sites(source: Source, context: Context) -> Iterator[Site]:
    return sites_in(File(source, context))


def sites_in(file: File) -> Iterator[Site]:
    for statement, scope, path in file.statements_on(file.candidate_lines):
        whole = statement.value if isinstance(statement, ast.Expr) else statement
        if (assertion := read_assertion(whole, scope)) or whole is not statement:
            yield Site(file, scope, path, statement, statement, assertion)
        if not assertion:
            for node in own_nodes(statement):
                if isinstance(node, ast.Call) and (assertion := read_assertion(node, scope)):
                    yield Site(file, scope, path, statement, node, assertion)
