"""What the probe recorded at one site -> rewrite it, and how, or leave it, and why."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from codemod.core import Settings
from codemod.core.faults import Fault
from codemod.core.ignores import ROUNDING_NOISE
from codemod.core.questions import Candidate, ValuesAnswer, ValuesQuestion, Weakness

NOT_REACHED = "not reached by the tests; verify with more of them, or run without --verify"
DISAGREES = "the new assertion gives another verdict on the values in your tests"
BLIND = "the new assertion would miss a fault that the old one catches"
NOT_EXAMINED = "the values in your tests could not be examined"
OTHER_TYPES = "no assertion of their own library takes the values in your tests"
NOISY = f"it {ROUNDING_NOISE}, and --fit-tolerances would write a tolerance"

_RAISES = "the old comparison raises an error of its own on these values"

Record = dict[str, Any]


@dataclass
class Records:
    """Those of one site, and how many more calls were like one of them."""

    distinct: list[Record] = field(default_factory=list)
    repeats: int = 0

    @property
    def calls(self) -> int:
        return len(self.distinct) + self.repeats


class Refusal(NamedTuple):
    message: str
    evidence: str = ""
    # The reason for an ignore comment. It never quotes an error.
    comment: str = ""


def decide(
    question: ValuesQuestion,
    records: list[Record],
    settings: Settings,
    tests_failed: bool,
    saw_all_calls: bool,
) -> ValuesAnswer | Refusal:
    if question.is_repair and (obstacle := _obstacle_to_repair(records, saw_all_calls)):
        return obstacle
    if not records:
        return Refusal(NOT_REACHED)
    if error := _least(records, "error"):
        return Refusal(NOT_EXAMINED, error)
    if any(record.get("raised") for record in records):
        return Refusal(DISAGREES, _RAISES, _RAISES)
    suitable = []
    for number, candidate in enumerate(question.candidates):
        trials = [record["trials"][number] for record in records]
        if None not in trials:
            suitable.append(_Trials(candidate, records, trials))
    if not suitable:
        return Refusal(OTHER_TYPES)
    # A failure that fails no test is meant, and a tolerance would break the test that wants it.
    for each in suitable:
        if tests_failed and each.fails_by_noise and not each.refusal(ignoring_failures=True):
            return each.fitted(settings)
    return _first_accepted(suitable, saw_all_calls)


def _obstacle_to_repair(records: list[Record], saw_all_calls: bool) -> Refusal | None:
    """A repair is written only if it holds in every call that there is."""
    if not records:
        return Refusal("the tests did not reach it")
    if values := _least(records, "near_miss"):
        return Refusal("the values differ, but in a way that may be meant", values)
    if any(record.get("failed") for record in records):
        return Refusal("what it meant cannot be tried on the values in your tests")
    if not saw_all_calls:
        return Refusal("what it meant held, but the test may have cases that did not run")
    return None


def hidden_failure(records: list[Record]) -> str:
    """The values on which a repair fails."""
    return _least(records, "values") or ""


def _first_accepted(suitable: list["_Trials"], saw_all_calls: bool) -> ValuesAnswer | Refusal:
    """A call that the tests did not make may need every option, and every guard."""
    if not saw_all_calls:
        suitable = sorted(suitable, key=lambda each: each.candidate.risks)
    refusals = []
    for each in suitable:
        refusal = each.refusal()
        if refusal is None:
            return ValuesAnswer(each.candidate, each.unneeded if saw_all_calls else ())
        refusals.append((each.candidate.risks, refusal))
    # What the best guarded call still misses is the real obstacle.
    blind = [(risks, refusal) for risks, refusal in refusals if refusal.message == BLIND]
    _, refusal = min(blind, default=refusals[0])
    return refusal


class _Trials:
    """Those of one candidate, in all calls."""

    def __init__(self, candidate: Candidate, records: list[Record], trials: list[Record]) -> None:
        self.candidate = candidate
        self._passing: list[Record] = []
        self._failing: list[Record] = []
        for record, trial in zip(records, trials, strict=True):
            if record["failed"]:
                self._failing.append(trial)
            else:
                self._passing.append(trial)

    def refusal(self, ignoring_failures: bool = False) -> Refusal | None:
        trials = self._passing if ignoring_failures else self._passing + self._failing
        if objection := _least(trials, "objection"):
            error = _least(trials, "error")
            return Refusal(DISAGREES, f"{objection} ({error})" if error else objection, objection)
        if missed := _least(self._passing + self._failing, "missed"):
            fault, is_on_both_sides = missed
            where = " on both sides" if is_on_both_sides else ""
            evidence = f"{Fault[fault].description}{where} fails now, and would pass"
            return Refusal(BLIND, evidence, evidence)
        return None

    @property
    def unneeded(self) -> tuple[str, ...]:
        """The largest set of optional options that no passing call needed."""
        choices = self._passing[0]["unneeded"] if self._passing else []
        for trial in self._passing:
            choices = [names for names in choices if names in trial["unneeded"]]
        return tuple(max(choices, key=len, default=()))

    @property
    def fails_by_noise(self) -> bool:
        return bool(self._failing) and all(trial.get("noise") for trial in self._failing)

    def fitted(self, settings: Settings) -> ValuesAnswer | Refusal:
        noises = [trial["noise"] for trial in self._failing]
        largest = {key: max(noise[key] for noise in noises) for key in noises[0]}
        fitted = {name: f"{largest[name]:.0e}" for name in ("rtol", "atol") if largest[name]}
        passing = ", ".join(f"{name}={text}" for name, text in fitted.items())
        evidence = (
            f"largest absolute difference {largest['absolute']:.3g}, "
            f"relative {largest['relative']:.3g}; {passing} passes"
        )
        if settings.fit_tolerances:
            return ValuesAnswer(self.candidate, (), fitted, evidence)
        return Refusal(NOISY, evidence, f"{ROUNDING_NOISE}: {evidence}")


def _least(records: list[Record], key: str) -> Any:
    """The least, so that the order in which tests ran does not change the text."""
    return min(filter(None, (record.get(key) for record in records)), default=None)


def weakness(records: list[Record]) -> Weakness | None:
    """Of a site at which no call could have failed."""
    found = [record.get("weakness") for record in records]
    measured = [each for each in found if each]
    if not found or len(measured) < len(found):
        return None
    with_values = [each for each in measured if not each["is_empty"]]
    if not with_values:
        return Weakness(is_empty=True)
    largest = max(with_values, key=lambda each: each["size"])
    return Weakness(False, largest["size"], max(each["atol"] for each in with_values))
