"""What a run did, in numbers."""

from collections import Counter, defaultdict

from codemod.core import Finding, Language, Outcome, Status


class RuleTally:
    def __init__(self) -> None:
        # Sites that no test reached are counted apart.
        self.statuses: Counter[Status] = Counter()
        self.unreached = 0
        self.reasons: Counter[str] = Counter()
        self.notes: Counter[str] = Counter()

    def add(self, finding: Finding) -> None:
        self.notes.update(finding.notes)
        if finding.is_unreached:
            self.unreached += 1
            return
        self.statuses[finding.status] += 1
        if finding.status is Status.LEFT and not finding.waits:
            self.reasons[finding.message] += 1


class Tally:
    def __init__(self) -> None:
        self.files = self.changed = self.errors = self.generated = 0
        self.deferred_sites = self.deferred_files = 0
        self.waiting = self.repairable = 0
        # Each with its place and its values.
        self.hidden_failures: list[str] = []
        # Of the sites that no test reached, those that the source proves.
        self.unreached_but_proved = 0
        self.verified_sites = self.verifying_calls = 0
        self.rules: dict[str, RuleTally] = defaultdict(RuleTally)
        # The languages with rewrites that neither the tests nor the compiler were asked about.
        self.unverified: set[Language] = set()

    def add(self, outcome: Outcome) -> None:
        self.files += 1
        if outcome.error:
            self.errors += 1
        elif outcome.generated:
            self.generated += 1
        elif outcome.source and outcome.has_edits:
            self.changed += 1
            if not (outcome.settings.ask_tests or outcome.settings.ask_compiler):
                self.unverified.add(outcome.source.language)
        if outcome.deferred:
            self.deferred_files += 1
            self.deferred_sites += len(outcome.deferred)
        for finding in outcome.findings:
            self._add_finding(finding)
            if finding.hides_failure and outcome.source:
                line = outcome.source.line(finding.start)
                self.hidden_failures.append(f"{outcome.path}:{line}: {finding.detail}")

    def _add_finding(self, finding: Finding) -> None:
        self.rules[finding.rule].add(finding)
        if finding.is_unreached and not finding.waits:
            self.unreached_but_proved += 1
        if finding.waits and finding.status is Status.DEFECT:
            self.repairable += 1
        elif finding.waits and not finding.is_unreached:
            self.waiting += 1
        if finding.calls:
            self.verified_sites += 1
            self.verifying_calls += finding.calls

    def total(self, status: Status) -> int:
        return sum(rule.statuses[status] for rule in self.rules.values())
