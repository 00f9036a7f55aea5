"""Pure functions: a source and rules -> findings; findings -> edits."""

from collections.abc import Iterable, Iterator, Sequence

from codemod.core.edit import Edit, ImportUse, splice
from codemod.core.errors import Leave
from codemod.core.finding import Finding, Status
from codemod.core.ignores import ROUNDING_NOISE, Ignores
from codemod.core.rule import AnySite, Context, LanguageSite, Rule
from codemod.core.source import Source

Rules = Sequence[Rule[AnySite]]


def analyse(source: Source, rules: Rules, context: Context, ignores: Ignores) -> list[Finding]:
    """The findings that no ignore comment silences, in the order of the text."""
    rules = [rule for rule in rules if not ignores.cover_file(rule.name)]
    if not rules:
        return []
    findings = []
    for site in source.sites(context):
        finding = first_finding(site, rules)
        if finding is None:
            continue
        comments = ignores.of(finding)
        if not comments:
            findings.append(finding)
        elif context.settings.fit_tolerances and comments[0].reason.startswith(ROUNDING_NOISE):
            findings.append(finding._replace(comment_removal=ignores.removal(comments[0])))
    return _outermost(findings)


def every_finding(source: Source, rules: Rules, context: Context) -> Iterator[Finding]:
    """What each rule would say if it ran alone, and there were no ignore comments."""
    for site in source.sites(context):
        for rule in rules:
            if finding := first_finding(site, [rule]):
                yield finding


def first_finding(site: LanguageSite, rules: Sequence[Rule[LanguageSite]]) -> Finding | None:
    """The verdict of the first rule that has one. It takes along what an earlier rule asks."""
    asking = None
    for rule in rules:
        try:
            finding = rule.judge(site)
        except Leave as leave:
            finding = Finding(Status.LEFT, site.start, site.end, "").left(leave.reason)
        if finding is None:
            continue
        finding = finding._replace(rule=rule.name)
        if finding.only_asks:
            asking = finding
        elif asking and not finding.questions:
            return finding._replace(questions=asking.questions)
        else:
            return finding
    return asking


def _outermost(findings: list[Finding]) -> list[Finding]:
    """Sorted, and without the rewrites that lie inside another rewrite."""
    kept = []
    rewritten_until = 0
    for finding in sorted(findings, key=lambda finding: (finding.start, -finding.end)):
        if not finding.edit:
            kept.append(finding)
        elif finding.start >= rewritten_until:
            kept.append(finding)
            rewritten_until = finding.end
    return kept


def edits_of(source: Source, findings: Iterable[Finding]) -> list[Edit]:
    """The findings' own edits, with the imports and includes that just these findings call for."""
    edits = []
    imports: list[Edit] = []
    spacing: set[Edit] = set()
    uses: list[ImportUse] = []
    for finding in findings:
        if finding.edit:
            edits.append(finding.edit)
            imports.extend(finding.new_imports)
            spacing.update(finding.spacing)
            uses.extend(finding.import_uses)
            if finding.comment_removal:
                edits.append(finding.comment_removal)
    imports = sorted(set(imports))
    if any(use.total for use in uses):
        for removal in list(source.import_removals(uses, imports)):
            edits.append(removal)
            if removal.text:
                imports = [new for new in imports if not new.is_inside(removal.start, removal.end)]
    return sorted([*imports, *sorted(spacing), *edits], key=lambda edit: (edit.start, edit.end))


def rewritten(source: Source, findings: Iterable[Finding]) -> str:
    return splice(source.text, edits_of(source, findings))
