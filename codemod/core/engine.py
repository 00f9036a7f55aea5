"""Pure functions: a source and rules -> findings; findings -> edits."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence

from codemod.core.edit import Edit, splice
from codemod.core.errors import FileError, Leave
from codemod.core.finding import Finding, Status
from codemod.core.ignores import ROUNDING_NOISE, Ignores
from codemod.core.rule import Context, Notice, Rule, Site
from codemod.core.source import Source


class Divisible(ABC):
    """A site that may say several things, each of which could be a statement."""

    @abstractmethod
    def parts(self) -> Sequence[Site]: ...


def analyse(
    source: Source, rules: Sequence[Rule[Site]], context: Context, known: Collection[str]
) -> list[Finding]:
    """The findings in the order of the text. `known` names the rules that exist."""
    ignores = Ignores(source)
    for comment in ignores:
        for name in sorted(comment.rules.difference(known)):
            place = f"{source.path}:{source.line(comment.start)}"
            context.warnings.append(Notice(place, f"the ignore comment names no rule '{name}'"))
    rules = [rule for rule in rules if not ignores.cover_file(rule.name)]
    findings = []
    try:
        for site in source.sites(context) if rules else ():
            if found := _findings_of(site, rules):
                finding = _joined(source, found)
                ignore = next(filter(None, map(ignores.of, found)), None)
                if ignore is None:
                    findings.append(finding)
                elif context.settings.fit_tolerances and ignore.reason.startswith(ROUNDING_NOISE):
                    findings.append(finding._replace(comment_removal=ignores.removal(ignore)))
    except RecursionError as error:
        raise FileError("nested too deeply to analyse") from error
    return list(_outermost(sorted(findings, key=lambda finding: (finding.start, -finding.end))))


def _outermost(findings: list[Finding]) -> Iterator[Finding]:
    """What lies inside a rewrite goes with it."""
    rewritten_until = 0
    for finding in findings:
        if not finding.edit or finding.start >= rewritten_until:
            rewritten_until = finding.end if finding.edit else rewritten_until
            yield finding


def _findings_of(site: Site, rules: Sequence[Rule[Site]]) -> list[Finding]:
    """One for each part, if each has a rewrite. Else at most one."""
    parts = site.parts() if isinstance(site, Divisible) else ()
    found = [finding for part in parts if (finding := _first_finding(part, rules))]
    if defects := [finding for finding in found if finding.status is Status.DEFECT]:
        return defects[:1]
    if found and len(found) == len(parts):
        return [finding for finding in found if finding.status is Status.LEFT][:1] or found
    return [whole] if (whole := _first_finding(site, rules)) else []


def _joined(source: Source, parts: list[Finding]) -> Finding:
    first = parts[0]
    if len(parts) == 1 or not first.edit:
        return first
    gap = source.newline(first.start) + source.indent(first.start)
    return first._replace(
        edit=first.edit._replace(text=gap.join(part.edit.text for part in parts if part.edit)),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        new_imports=tuple(edit for part in parts for edit in part.new_imports),
        import_uses=tuple(use for part in parts for use in part.import_uses),
        questions=tuple(question for part in parts for question in part.questions),
    )


def _first_finding(site: Site, rules: Sequence[Rule[Site]]) -> Finding | None:
    for rule in rules:
        try:
            finding = rule.judge(site)
        except Leave as leave:
            finding = Finding(Status.LEFT, site.start, site.end, "").left(leave.reason)
        if finding:
            return finding._replace(rule=rule.name)
    return None


def edits_of(source: Source, findings: Iterable[Finding]) -> list[Edit]:
    """The findings' own edits, with the imports and includes that just these findings call for."""
    chosen = [finding for finding in findings if finding.edit]
    additions = [*dict.fromkeys(edit for finding in chosen for edit in finding.new_imports)]
    edits = additions + [edit for f in chosen for edit in (f.edit, f.comment_removal) if edit]
    uses = [use for finding in chosen for use in finding.import_uses]
    if any(use.total for use in uses):
        edits += source.import_removals(uses, additions)
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def rewritten(source: Source, findings: Iterable[Finding]) -> str:
    return splice(source.text, edits_of(source, findings))
