"""C++, as the engine sees it."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from codemod.core import Context, Language, Source, Triggers
from codemod.core.rule import AnySite

_MAY_HOLD_CHECKS = re.compile("CHECK|FATAL|LOG_ASSERT")


class CppSource(Source):
    language = Language.CPP
    line_comment = "//"
    header = r"\ufeff?(?>(?:\s+|//[^\r\n]*|/\*(?s:.*?)\*/|#pragma once)*)"

    @staticmethod
    def may_hold_sites(data: bytes, triggers: Callable[[], Triggers]) -> bool:
        return any(test(data) for test in _tests(triggers()))

    def sites(self, context: Context) -> Iterator[AnySite]:
        from codemod.cpp.emit import ambiguity
        from codemod.cpp.facts.build import build_warnings, with_target
        from codemod.cpp.syntax.lookalikes import may_call_checks, unread_families
        from codemod.cpp.syntax.mentions import OLD_NAMESPACES, find_mentions
        from codemod.cpp.syntax.sites import CHECK_CALLS, CppFile, find_sites

        may_be_ambiguous = ambiguity.may_hold_ambiguous_names(self, context)
        others = context.triggers - {CHECK_CALLS, *ambiguity.triggers(context.settings)}
        context.warnings.extend(unread_families(self, context.settings))
        has_checks = CHECK_CALLS in context.triggers and may_call_checks(
            self.text, context.settings
        )
        is_needed = may_be_ambiguous or has_checks
        if not is_needed and not self.may_hold_sites(self.encode(self.text), lambda: others):
            return
        if may_be_ambiguous or _MAY_HOLD_CHECKS.search(self.text):
            context = with_target(self, context)
        file = CppFile(self, context)
        yield from find_sites(file)
        yield from ambiguity.find_ambiguous_names(file)
        if OLD_NAMESPACES in context.triggers:
            yield from find_mentions(file)
        if file.checks and not context.settings.ask_compiler:
            context.warnings.extend(build_warnings(context.cpp_project))

    def comment_spans(self) -> Iterator[tuple[int, int]]:
        from codemod.cpp.syntax.tokens import comment_spans

        return comment_spans(self.text)

    def statement_error(self, statement: str) -> str | None:
        from codemod.cpp.syntax.formats import statement_error

        return statement_error(statement)


@cache
def _tests(triggers: Triggers) -> list[Callable[[bytes], object]]:
    """A search for each word that holds no other: `re` finds a literal far faster than a choice."""
    from codemod.cpp.syntax.format_filter import FORMATS, may_hold_faults

    tests: list[Callable[[bytes], object]] = []
    for trigger in triggers - {FORMATS}:
        for word in trigger.words:
            if not any(other in word for other in trigger.words - {word}):
                pattern = re.compile(rf"{word}\w*+{trigger.pattern}".encode())
                unless = trigger.unless.encode()
                tests.append(partial(_matches, pattern, unless) if unless else pattern.search)
    return [*tests, may_hold_faults] if FORMATS in triggers else tests


def _matches(pattern: re.Pattern[bytes], unless: bytes, data: bytes) -> bool:
    return unless not in data and pattern.search(data) is not None
