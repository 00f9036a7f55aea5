"""Run an old statement and its rewrite on generated values, and compare their verdicts."""

import random
import warnings
from collections import Counter

import numpy as np
from in_memory import migrate

from codemod.rules import page

SHAPES = [(), (0,), (1,), (3,), (3,), (3,), (1, 3), (2, 3)]
DTYPES = ["float16", "float32", "float64", "complex128", "int8", "uint8", "int64", "bool"]
ITEMS = [0, 1, 1, 2, 100, 0.1, 1e-9, 10**8, np.nan, np.inf, -np.inf]


def pair(rng, shapes=SHAPES):
    def array(shape):
        items = [rng.choice(ITEMS) for _ in range(int(np.prod(shape)))]
        return np.array(items, float).reshape(shape).astype(rng.choice(DTYPES))

    a = array(rng.choice(shapes))
    kind = rng.random()
    if kind < 0.3:
        return a, a.astype(rng.choice([a.dtype, a.dtype, *DTYPES]))
    if kind < 0.6:
        step = rng.choice([1e-12, 1e-8, 1e-6, 1e-4, 1e-2, 1])
        return a, rng.choice([a * (1 + step), a + step])
    if kind < 0.8 and a.size:
        item = a.flat[0]
        return np.full(rng.choice(shapes), item), rng.choice(
            [np.full(rng.choice(shapes), item), item.item()]
        )
    if kind < 0.9:
        number = rng.choice(ITEMS)
        return np.full(rng.choice(shapes), number).astype(rng.choice(DTYPES)), number
    return a, array(rng.choice(shapes))


def passes(code, names):
    try:
        exec(code, names)
    except (AssertionError, ValueError, TypeError, OverflowError, RuntimeError):
        return False
    return True


def assert_differences(rule, old, values, differences, count=6000, **settings):
    """Each difference is a predicate, whose docstring is the words by which the page lists it."""
    new = migrate(old, extend_rules=frozenset({rule}), **settings)
    assert ".testing." in new
    old, new = compile(old, "old", "exec"), compile(new, "new", "exec")
    rng, seen = random.Random(7), Counter()
    with warnings.catch_warnings(action="ignore"):
        for _ in range(count):
            a, b = values(rng)
            names = {"a": a, "b": b, "rtol": rng.choice([0, 1e-3]), "atol": rng.choice([0, 1e-5])}
            verdict = passes(old, names)
            if verdict == passes(new, names):
                seen[verdict] += 1
                continue
            cause = next((cause for cause in differences if cause(a, b, verdict)), None)
            assert cause, f"{a!r} against {b!r}: the old one gives {verdict}"
            seen[cause] += 1
    # Both verdicts were met often, and no listed difference is imaginary.
    assert min(seen[True], seen[False]) > count / 20
    assert [cause for cause in differences if not seen[cause]] == []
    assert [cause for cause in differences if cause.__doc__ not in page(rule)] == []
