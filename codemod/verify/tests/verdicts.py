"""What the probe recorded at one site -> rewrite it, and how, or leave it, and why."""

import math
from typing import Any, NamedTuple

from codemod.core import Kind, Settings
from codemod.core.ignores import ROUNDING_NOISE
from codemod.core.questions import ValuesAnswer, ValuesQuestion

NOT_REACHED = "not reached by the tests; verify with more of them, or run without --verify"
DISAGREES = "the new assertion gives another verdict on the values in your tests"
BLIND = "the new assertion would be blind to such values"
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
    # The least, so that the order in which tests ran does not change the text.
    if blind := min((record["blind"] for record in records if "blind" in record), default=None):
        return Refusal(BLIND, blind, blind)
    only_floats = all(record["floats"] for record in records)
    # A failure that fails no test is meant, and a tolerance would break the test that wants it.
    is_unwanted = tests_failed and not question.expects_failure
    noises = [record.get("noise") for record in records if record["failed"] and is_unwanted]
    is_noisy = bool(noises) and all(noises) and (only_floats or question.kind is Kind.CLOSE)
    role = "for_floats" if only_floats and question.for_floats else "target"
    objections = [
        record["objections"][role]
        for record in records
        if role in record["objections"] and not (is_noisy and record["failed"])
    ]
    if objections:
        return Refusal(DISAGREES, min(objections), min(objections))
    if not is_noisy:
        return ValuesAnswer(only_floats, {})
    largest = {
        key: max(noise[key] for noise in noises if noise)
        for key in ("absolute", "relative", "rtol", "atol")
    }
    fitted = {name: _rounded_up(largest[name]) for name in ("rtol", "atol") if largest[name]}
    passing = ", ".join(f"{name}={text}" for name, text in fitted.items())
    evidence = (
        f"largest absolute difference {largest['absolute']:.3g}, "
        f"relative {largest['relative']:.3g}; {passing} passes"
    )
    if settings.fit_tolerances:
        return ValuesAnswer(only_floats, fitted, evidence)
    return Refusal(NOISY, evidence, f"{ROUNDING_NOISE}: {evidence}")


def _rounded_up(needed: float) -> str:
    # The margin covers the rounding of the comparison itself.
    return f"{10.0 ** math.ceil(math.log10(needed * 1.001)):.0e}"
