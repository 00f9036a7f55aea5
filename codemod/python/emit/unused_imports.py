"""Imports whose last use a rewrite takes away."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from codemod.core import Edit, ImportUse, Source, splice_span
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.nodes import own_nodes
from codemod.python.syntax.scopes import IMPORTS, Scope
from codemod.python.syntax.sites import File, Site
from codemod.python.testing import is_test

# As the total of an ImportUse: the import stays, whatever is rewritten.
_STAYS = 0
_TEST_MODULE = re.compile(r"test_.+|.+_tests?|tests")
# These may hold the tests of a module of that name, or helpers for other tests.
_MAYBE_HELPERS = re.compile(r"test_(?:utils?|helpers?|base|common|tools)")


def uses_changed_by(site: Site, dropped: Iterable[ast.expr], spelling: str) -> Iterator[ImportUse]:
    """The use of an imported name that `spelling` adds, and those in the parts that go."""
    new_name = spelling.partition(".")[0]
    if statement := _removable_import(site, new_name):
        yield ImportUse(*site.file.span(statement), new_name, _STAYS)
    for part in dropped:
        for node in own_nodes(part):
            if not isinstance(node, ast.Name) or node.id == new_name:
                continue
            if statement := _removable_import(site, node.id):
                total = _count_uses(site.file, site.scope.owner(node.id) or site.scope, node.id)
                yield ImportUse(*site.file.span(statement), node.id, total)


def removals(
    source: Source, changed: Iterable[ImportUse], additions: Sequence[Edit]
) -> Iterator[Edit]:
    """The edits that take out each imported name whose uses are all among those that go.

    Each takes in the additions to its statement.
    """
    counts = Counter(changed)
    unused_names = defaultdict(set)
    for use, count in counts.items():
        if count >= use.total and use._replace(total=_STAYS) not in counts:
            unused_names[use.start, use.end].add(use.name)
    for (start, end), names in unused_names.items():
        from codemod.python.emit.import_lists import without_names

        inside = [edit for edit in additions if edit.is_inside(start, end)]
        rest = without_names(splice_span(source.text, start, end, inside), names)
        if rest is None:
            yield _statement_removal(source, start, end, additions)
        else:
            yield Edit(start, end, rest)


def _removable_import(site: Site, name: str) -> ast.stmt | None:
    """The import that binds the name, if it is there only for the uses in this file."""
    file, source = site.file, site.file.source
    owner = site.scope.owner(name)
    if owner is None or len(owner.bindings[name]) > 1:
        return None
    (binding,) = owner.bindings[name]
    if not isinstance(binding.statement, IMPORTS):
        return None
    if not file.starts_line(binding.statement) or not file.ends_line(binding.statement):
        return None
    if owner is file.scope and _may_be_imported_from(file):
        return None
    start, end = file.span(binding.statement)
    # An import under `try` is there to see whether it works.
    if binding.parent is not owner.node and not site.comes_after(binding):
        return None
    # A comment in it may be about this name, or say why it must stay.
    if "#" in source.text[start:end] or "noqa" in source.after(end):
        return None
    return binding.statement


@per_file
def _may_be_imported_from(file: File) -> bool:
    """Whether other modules may import from it what it imports. Only a file of tests is safe."""
    if file.source.path and not _MAYBE_HELPERS.fullmatch(file.module_name):
        return not _TEST_MODULE.fullmatch(file.module_name)
    names = [getattr(statement, "name", "") for statement in file.tree.body]
    return not any(map(is_test, names))


@per_file
def _count_uses(file: File, scope: Scope, name: str) -> int:
    """Apart from its import. A string that holds it may be code, as in `timeit` or `__all__`."""
    (binding,) = scope.bindings[name]
    text = file.source.text if isinstance(scope.node, ast.Module) else file.text(scope.node)
    text = text.replace(file.text(binding.statement), "", 1)
    total = 0
    for found in re.finditer(rf"{name}(?<!\w{name})\b", text):
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        is_other_function = before.endswith(".") and text.startswith("(", found.end())
        # A line of an f-string may start like a comment.
        is_comment = before.lstrip().startswith("#") and "{" not in before
        if not is_other_function and not is_comment:
            total += 1
    return total


def _statement_removal(source: Source, start: int, end: int, additions: Sequence[Edit]) -> Edit:
    if "#" in source.after(end):
        return Edit(start, end + source.after(end).index("#"), "")
    start, end = source.line_start(start), source.next_line_start(end)
    is_replaced = any(start <= addition.start <= end for addition in additions)
    line_above, line_below = source.before(max(start - 1, 0)), source.after(end)
    if not is_replaced and not line_above.strip() and not line_below.strip():
        # It was a paragraph of its own, so one blank line goes with it.
        end = source.next_line_start(end)
    return Edit(start, end, "")
