"""Python, as the engine sees it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from codemod.core import Context, Edit, ImportUse, Language, Source, Triggers
from codemod.core.rule import AnySite
from codemod.python.syntax import lexical, prefilter


class PythonSource(Source):
    language = Language.PYTHON
    line_comment = "#"
    # Comments, then the docstring.
    header = r'\ufeff?(?>(?:\s+|#[^\r\n]*)*)(?:r?"""(?s:.*?)""")?'

    @staticmethod
    def may_hold_sites(data: bytes, triggers: Callable[[], Triggers]) -> bool:
        # Every word of interest is ASCII, so any one-byte decoding will do.
        return next(prefilter.candidates(data.decode("latin-1"), triggers), None) is not None

    def sites(self, context: Context) -> Iterator[AnySite]:
        from codemod.python.syntax.sites import find_sites

        return find_sites(self, context)

    def comment_spans(self) -> Iterator[tuple[int, int]]:
        return lexical.comment_spans(self.text)

    def statement_error(self, statement: str) -> str | None:
        from codemod.python.syntax.parsing import statement_error

        return statement_error(statement)

    def import_removals(self, uses: Sequence[ImportUse], added: Sequence[Edit]) -> Iterable[Edit]:
        from codemod.python.emit.unused_imports import removals

        return removals(self, uses, added)
