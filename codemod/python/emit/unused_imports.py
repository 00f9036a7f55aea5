"""Imports whose last use a rewrite takes away."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

from codemod.core import Edit, ImportUse, Source
from codemod.python.syntax.nodes import blocks, own_nodes, touches
from codemod.python.syntax.scopes import Scope
from codemod.python.syntax.sites import File, Site

_KEPT = 0
_TEST_MODULE = re.compile(
    r"(?!test_?(?:utils?|helpers?|base|common|tools)$)(?:test_.+|.+_tests?|tests)"
)
# An entry of `__all__`, or an annotation in quotes. A doctest uses names too.
_NAMES_IN_TEXT = re.compile(r"[\w.\[\]]+(?:(?:, | \| )[\w.\[\]]+)*")


def uses_changed_by(
    site: Site, dropped: Iterable[ast.expr], spelling: str, added: Sequence[Edit]
) -> Iterator[ImportUse]:
    """The uses of imported names in the parts that go, and the import that `spelling` added."""
    source = site.file.source
    kept = spelling.partition(".")[0]
    names = [node.id for part in dropped for node in own_nodes(part) if isinstance(node, ast.Name)]
    for name in [kept, *(name for name in names if name != kept)]:
        owner = site.scope.owner(name)
        if owner is None or len(owner.bindings[name]) > 1:
            continue
        if owner is site.file.scope and site.file.once("shared", partial(_is_shared, site.file)):
            continue
        (binding,) = owner.bindings[name]
        start, end = site.file.start(binding.statement), site.file.end(binding.statement)
        # An import under `try` is there to see whether it works, unless the new one does that now.
        is_relieved = any(edit.start == source.next_line_start(end) for edit in added)
        is_plain = binding.parent is owner.node or site.comes_after(binding) or is_relieved
        if isinstance(binding.statement, ast.Import | ast.ImportFrom) and is_plain:
            first, *rest = source.text[start : source.line_end(end)].splitlines()
            if not any("noqa" in line for line in (first, *(r for r in rest if name in r))):
                yield ImportUse(
                    start, end, name, _KEPT if name == kept else _uses(site.file, owner, name)
                )


def _is_shared(file: File) -> bool:
    """Whether other modules may import from it what it imports. Only a file of tests is safe."""
    if file.source.path:
        return not _TEST_MODULE.fullmatch(file.module_name)
    return not any(re.match(r"(?i)test", getattr(s, "name", "")) for s in file.tree.body)


def _uses(file: File, scope: Scope, name: str) -> int:
    """How often the name is used, or _KEPT at the first use that no rewrite can take away."""

    def count() -> int:
        lines = file.lines_with(rf"{re.escape(name)}(?!\w)")
        total, pending = 0, list(scope.node.body)
        while pending:
            if not touches(statement := pending.pop(), lines):
                continue
            pending += (inner for block in blocks(statement) for inner in block)
            uses = sum(_mentions(node, name) for node in own_nodes(statement))
            if uses and not touches(statement, file.candidate_lines):
                return _KEPT
            total += uses
        return total

    return file.once(("uses", scope, name), count)


def _mentions(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Name(used):
            return used == name
        case ast.Constant(str(text)) if _NAMES_IN_TEXT.fullmatch(text) or ">>>" in text:
            return name in re.findall(r"(?<![\w.])\w+", text)
    return False


def removals(
    source: Source, changed: Iterable[ImportUse], additions: Sequence[Edit]
) -> Iterator[Edit]:
    counts = Counter(changed)
    unused = [
        use
        for use, count in counts.items()
        if count >= use.total and use._replace(total=_KEPT) not in counts
    ]
    from codemod.python.emit.import_lists import without_names

    for (start, end), uses in groupby(sorted(unused), key=lambda use: use[:2]):
        rest = without_names(source.text[start:end], {use.name for use in uses})
        before, after = source.before(start).strip(), source.after(end)
        if rest is not None:
            yield Edit(start, end, rest)
        elif not before and after.lstrip().startswith("#"):
            yield Edit(start, end + len(after) - len(after.lstrip()), "")
        elif semicolon := re.match(r" *; *(?=\w)", after):
            yield Edit(start, end + semicolon.end(), "")
        elif before or after.strip():
            yield Edit(start, end, "pass")
        else:
            yield _line_removal(
                source, source.line_start(start), source.next_line_start(end), additions
            )


def _line_removal(source: Source, start: int, end: int, additions: Sequence[Edit]) -> Edit:
    is_replaced = any(start <= addition.start <= end for addition in additions)
    stood_apart = not source.before(max(start - 1, 0)).strip() and not source.after(end).strip()
    return Edit(start, source.next_line_start(end) if stood_apart and not is_replaced else end, "")
