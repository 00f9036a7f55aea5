"""What the probe recorded at one site -> rewrite it, and how, or leave it, and why."""

from typing import Any, NamedTuple

from codemod.core import Settings
from codemod.core.ignores import ROUNDING_NOISE
from codemod.core.questions import ANYTHING, FLOATS, ValuesAnswer, ValuesQuestion

NOT_REACHED = "not reached by the tests; verify with more of them, or run without --verify"
DISAGREES = "the new assertion gives another verdict on the values in your tests"
BLIND = "the new assertion would be blind to such values"
OTHER_TYPES = "the values in your tests are not the tensors that the new assertion takes"
NOISY = f"it {ROUNDING_NOISE}, and --fit-tolerances would write a tolerance"

Record = dict[str, Any]


class Refusal(NamedTuple):
    message: str
    evidence: str = ""
    # The reason in the ignore comment, if the site is to get one.
    comment: str = ""


def decide(
    question: ValuesQuestion, records: list[Record], settings: Settings, tests_failed: bool
) -> ValuesAnswer | Refusal:
    if not records:
        return Refusal(NOT_REACHED)
    if blind := _least(records, "blind"):
        return Refusal(BLIND, blind, blind)
    needs = (candidate.needs for candidate in question.candidates)
    shown = next((n for n in needs if all(n in record["trials"] for record in records)), None)
    if shown is None:
        return Refusal(OTHER_TYPES)
    decision = _judged(shown, records, settings, tests_failed)
    if shown == FLOATS and isinstance(decision, Refusal) and decision.message != NOISY:
        # Some floats compare but do not subtract, as logarithmic units do.
        return _judged(ANYTHING, records, settings, tests_failed)
    return decision


def _judged(
    shown: str, records: list[Record], settings: Settings, tests_failed: bool
) -> ValuesAnswer | Refusal:
    trials = [record["trials"][shown] for record in records]
    if blind := _least(trials, "blind"):
        return Refusal(BLIND, blind, blind)
    passing = [record["trials"][shown] for record in records if not record["failed"]]
    # A failure that fails no test is meant, and a tolerance would break the test that wants it.
    noises = [r["trials"][shown].get("noise") for r in records if r["failed"] and tests_failed]
    is_noisy = bool(noises) and all(noises)
    if objection := _least(passing if is_noisy else trials, "objection"):
        return Refusal(DISAGREES, objection, objection)
    if is_noisy:
        return _fitted(shown, noises, settings)
    choices = passing[0]["unneeded"] if passing else []
    spare = [names for names in choices if all(names in trial["unneeded"] for trial in passing)]
    return ValuesAnswer(shown, tuple(max(spare, key=len, default=())))


def _least(records: list[Record], key: str) -> str | None:
    """The least, so that the order in which tests ran does not change the text."""
    return min(filter(None, (record.get(key) for record in records)), default=None)


def _fitted(shown: str, noises: list[Record], settings: Settings) -> ValuesAnswer | Refusal:
    largest = {key: max(noise[key] for noise in noises) for key in noises[0]}
    fitted = {name: f"{largest[name]:.0e}" for name in ("rtol", "atol") if largest[name]}
    passing = ", ".join(f"{name}={text}" for name, text in fitted.items())
    evidence = (
        f"largest absolute difference {largest['absolute']:.3g}, "
        f"relative {largest['relative']:.3g}; {passing} passes"
    )
    if settings.fit_tolerances:
        return ValuesAnswer(shown, (), fitted, evidence)
    return Refusal(NOISY, evidence, f"{ROUNDING_NOISE}: {evidence}")
