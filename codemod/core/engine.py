"""Pure functions: a source and rules -> findings; findings -> edits."""

from collections.abc import Iterable, Iterator
from typing import Any

from codemod.core.edit import Edit
from codemod.core.errors import FileError, Leave
from codemod.core.finding import Finding, Status
from codemod.core.ignores import ROUNDING_NOISE, Ignores
from codemod.core.rule import Context
from codemod.core.source import Language, Source
from codemod.rules import RULES, active_rules


def analyse(source: Source, context: Context) -> tuple[list[Finding], list[str]]:
    """The findings in the order of the text, and warnings about the file."""
    ignores = Ignores(source)
    warnings = [
        f"{source.path}:{source.line(ignore.start)}: the ignore comment names no rule '{name}'"
        for ignore in ignores
        for name in sorted(ignore.rules - RULES.keys())
    ]
    judges = {
        rule.name: rule.load()
        for rule in active_rules(source.language, context.settings)
        if not any(ignore.covers(rule.name) for ignore in ignores.whole_file)
    }
    if not judges:
        return [], warnings
    findings = []
    try:
        for site in _sites(source, context, warnings):
            if finding := _first_finding(site, judges):
                ignore = ignores.of(finding)
                if ignore is None:
                    findings.append(finding)
                elif context.settings.fit_tolerances and ignore.reason.startswith(ROUNDING_NOISE):
                    findings.append(finding._replace(reopens=ignores.removal(ignore)))
    except RecursionError as error:
        raise FileError("nested too deeply to analyse") from error
    return sorted(findings, key=lambda finding: finding.start), warnings


def _sites(source: Source, context: Context, warnings: list[str]) -> Iterator[Any]:
    # Imported here, so that a run pays only for the language in which it finds a candidate.
    if source.language is Language.PYTHON:
        from codemod.python.syntax import sites as python

        return python.find_sites(source, context)
    from codemod.cpp.syntax import sites as cpp

    return cpp.find_sites(source, context, warnings)


def _first_finding(site: Any, judges: dict[str, Any]) -> Finding | None:
    for name, judge in judges.items():
        try:
            finding: Finding | None = judge(site)
        except Leave as reason:
            finding = Finding(Status.LEFT, site.start, site.end, str(reason))
        if finding:
            return finding._replace(rule=name)
    return None


def edits_of(source: Source, findings: Iterable[Finding]) -> list[Edit]:
    """The findings' own edits, with the imports and includes that just these findings call for."""
    chosen = [finding for finding in findings if finding.edit]
    additions = [*dict.fromkeys(edit for finding in chosen for edit in finding.needs)]
    edits = additions + [edit for f in chosen for edit in (f.edit, f.reopens) if edit]
    freed = [use for finding in chosen for use in finding.frees]
    if any(use.total for use in freed):
        from codemod.python.emit.unused_imports import removals

        edits += list(removals(source, freed, additions))
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def syntax_error(language: Language, statement: str) -> str | None:
    """Why a statement that a person wrote may not go into a file."""
    if language is Language.PYTHON:
        from codemod.python.syntax import module

        return module.statement_error(statement)
    from codemod.cpp.syntax import formats

    return formats.statement_error(statement)
