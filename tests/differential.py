"""Run an old statement and its rewrite on awkward values, and compare their verdicts.

A value is a piece of code. Each is tried in the statement itself, where the source shows it, and
behind a name that the source does not show.
"""

import random
import warnings
from collections import Counter
from functools import cache
from typing import NamedTuple

from in_memory import migrate

RULES = frozenset({"error-bound", "almost-equal"})


class Case(NamedTuple):
    old: str
    new: str
    a: object
    b: object

    def __str__(self):
        return f"{self.old}became\n{self.new}with a={self.a!r}, b={self.b!r}"


@cache
def migrated(text, settings):
    return migrate(text, extend_rules=RULES, **dict(settings))


def passes(code, names):
    try:
        exec(code, dict(names))
    except Exception:
        return False
    return True


def differences(head, statement, families, count, hidden=lambda code: True, **settings):
    """The cases that a rewrite weakens, those that it breaks, and how often each verdict held.

    Both operands mostly come from one family, so that they often nearly agree.
    """
    names = {}
    exec(head, names)
    everything = [code for family in families for code in family]
    rng = random.Random(7)
    weakened, broken, agreed = [], [], Counter()
    with warnings.catch_warnings(action="ignore"):
        for _ in range(count):
            family = rng.choice(families)
            codes = {
                "a": rng.choice(family),
                "b": rng.choice(rng.choice([family] * 3 + [everything])),
            }
            if rng.random() < 0.25:
                codes["b"] = codes["a"]
            shown = {
                name: name if hidden(code) and rng.random() < 0.5 else code
                for name, code in codes.items()
            }
            old = f"{head}\n{statement.format(**shown)}\n"
            new = migrated(old, tuple(settings.items()))
            if new == old:
                continue
            values = {name: eval(code, names) for name, code in codes.items()}
            before, after = passes(old, values), passes(new, values)
            if before == after:
                agreed[before] += 1
            else:
                (broken if before else weakened).append(Case(old, new, *values.values()))
    return weakened, broken, agreed
