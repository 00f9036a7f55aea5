"""A file's outcome and the records of its probes -> the outcome that the tests allow."""

from collections import Counter
from collections.abc import Callable, Mapping

from codemod.core import Evidence, Finding, Outcome, Status
from codemod.core.ignores import with_ignore_comment
from codemod.core.questions import Test, ValuesQuestion
from codemod.scan.runner import judge, reexamine
from codemod.verify.probing import verdicts
from codemod.verify.probing.verdicts import Records, Refusal


def questions_of(outcome: Outcome) -> list[tuple[Finding, ValuesQuestion]]:
    pairs = []
    for finding in outcome.findings:
        for question in finding.questions:
            if isinstance(question, ValuesQuestion):
                pairs.append((finding, question))
    return pairs


def without_questions(outcome: Outcome) -> Outcome:
    findings = tuple(finding for finding in outcome.findings if not finding.only_asks)
    return outcome._replace(findings=findings)


def decided(
    outcome: Outcome,
    records: Mapping[tuple[str, int], Records],
    tests_failed: bool,
    saw_all_calls: Callable[[Test | None, Records], bool],
) -> Outcome:
    """Runs the rules again with what the tests showed, and leaves the sites that they refused."""
    if not questions_of(outcome):
        return outcome
    answers = {}
    weaknesses = {}
    hidden_failures = {}
    refusals = {}
    calls: Counter[int] = Counter()
    for finding, question in questions_of(outcome):
        start = finding.start
        site = records[outcome.path, start]
        if weakness := verdicts.weakness(site.distinct):
            weaknesses[start] = weakness
        if values := verdicts.hidden_failure(site.distinct):
            hidden_failures[start] = values
        is_complete = saw_all_calls(question.test, site)
        decision = verdicts.decide(
            question, site.distinct, outcome.settings, tests_failed, is_complete
        )
        if isinstance(decision, Refusal):
            refusals[start] = decision
        else:
            answers[start] = decision
            calls[start] += site.calls

    evidence = Evidence(answers, weaknesses, hidden_failures)
    return _with_refusals(reexamine(outcome, evidence), refusals, calls)


def _with_refusals(outcome: Outcome, refusals: dict[int, Refusal], calls: Counter[int]) -> Outcome:
    rewritten_anyway = _rewritten_by_plain_run(outcome) if refusals else set()
    findings = []
    for finding in outcome.findings:
        refusal = refusals.get(finding.start)
        if finding.status is Status.FIXABLE and refusal:
            finding = _refused(outcome, finding, refusal, finding.start in rewritten_anyway)
        elif finding.status is Status.FIXABLE:
            finding = finding._replace(calls=calls[finding.start])
        elif finding.status is Status.DEFECT and finding.questions and refusal:
            cause = ": ".join(filter(None, (refusal.message, refusal.evidence)))
            finding = finding._replace(notes=(f"not repaired: {cause}",))
        findings.append(finding)
    return outcome._replace(findings=tuple(findings))


def _rewritten_by_plain_run(outcome: Outcome) -> set[int]:
    assert outcome.source
    plain = judge(outcome.source, outcome.settings._replace(ask_tests=False), Evidence())
    return {finding.start for finding in plain.findings if finding.status is Status.FIXABLE}


def _refused(outcome: Outcome, finding: Finding, refusal: Refusal, is_at_risk: bool) -> Finding:
    """`is_at_risk` says that a plain run, such as the hook's, would rewrite the site."""
    assert outcome.source
    left = finding.left(refusal.message, refusal.evidence)
    if refusal.message == verdicts.NOT_REACHED:
        return left._replace(is_unreached=True, waits=not is_at_risk)
    has_comment = finding.comment_removal is not None
    if is_at_risk and refusal.comment and not has_comment:
        return with_ignore_comment(outcome.source, left, refusal.comment, outcome.width)
    return left
