"""The old and the new statement, run with NumPy on generated values, give the same verdict."""

import random
import warnings
from collections import Counter

import numpy as np
import pytest
from in_memory import migrate

from codemod.rules import page

SHAPES = [(), (0,), (1,), (3,), (3,), (3,), (1, 3), (2, 3)]
DTYPES = ["float16", "float32", "float64", "complex128", "int8", "uint8", "int64", "bool"]
ITEMS = [0, 1, 1, 2, 100, 0.1, 1e-9, 10**8, np.nan, np.inf, -np.inf]


def pair(rng):
    def array(shape):
        items = [rng.choice(ITEMS) for _ in range(int(np.prod(shape)))]
        return np.array(items, float).reshape(shape).astype(rng.choice(DTYPES))

    a = array(rng.choice(SHAPES))
    kind = rng.random()
    if kind < 0.3:
        return a, a.astype(rng.choice([a.dtype, a.dtype, *DTYPES]))
    if kind < 0.6:
        step = rng.choice([1e-12, 1e-8, 1e-6, 1e-4, 1e-2, 1])
        return a, rng.choice([a * (1 + step), a + step])
    if kind < 0.8 and a.size:
        item = a.flat[0]
        return np.full(rng.choice(SHAPES), item), rng.choice(
            [np.full(rng.choice(SHAPES), item), item.item()]
        )
    if kind < 0.9:
        number = rng.choice(ITEMS)
        return np.full(rng.choice(SHAPES), number).astype(rng.choice(DTYPES)), number
    return a, array(rng.choice(SHAPES))


def shapes_broadcast(a, b, old):
    return old and np.shape(a) != np.shape(b) and np.ndim(a) and np.ndim(b)


def nan_against_nan(a, b, old):
    return not old and (np.isnan(a) & np.isnan(b)).any()


def within_tolerance(a, b, old):
    return not old and np.allclose(a, b, rtol=1e-7, atol=0)


def scalar_against_array(a, b, old):
    return not old and (np.ndim(a) == 0) != (np.ndim(b) == 0)


def python_number(a, b, old):
    return type(b) in (int, float, complex) and a.dtype != np.asarray(b).dtype


# The words by which each rule's page lists the difference.
WORDS = {
    shapes_broadcast: "only match by broadcasting",
    nan_against_nan: "NaN against NaN",
    within_tolerance: "within `rtol=1e-07`",
    scalar_against_array: "scalar against an array",
    python_number: "Python number",
}
CASES = [
    ("allclose", "np.allclose(a, b)", {}, [shapes_broadcast, python_number]),
    ("allclose", "np.allclose(a, b, rtol, atol=atol)", {}, [shapes_broadcast, python_number]),
    (
        "allclose",
        "np.isclose(a, b, atol=atol, equal_nan=True).all()",
        {},
        [shapes_broadcast, python_number],
    ),
    (
        "allclose",
        "(a == b).all()",
        {},
        [shapes_broadcast, nan_against_nan, within_tolerance, python_number],
    ),
    (
        "allclose",
        "not np.any(a != b)",
        {"exact": True},
        [shapes_broadcast, nan_against_nan, python_number],
    ),
    ("array-equal", "np.array_equal(a, b)", {}, [nan_against_nan, scalar_against_array]),
    ("array-less", "np.all(b > a)", {}, [shapes_broadcast, nan_against_nan, python_number]),
]


def passes(code, names):
    try:
        exec(code, names)
    except (AssertionError, ValueError, TypeError, OverflowError):
        return False
    return True


@pytest.mark.parametrize(("rule", "condition", "settings", "differences"), CASES)
def test_verdicts_differ_only_as_the_page_says(rule, condition, settings, differences):
    old = f"import numpy as np\nassert {condition}\n"
    new = migrate(old, **settings)
    assert "np.testing." in new
    old, new = compile(old, "old", "exec"), compile(new, "new", "exec")
    rng, seen = random.Random(7), Counter()
    with warnings.catch_warnings(action="ignore"):
        for _ in range(6000):
            a, b = pair(rng)
            names = {"a": a, "b": b, "rtol": rng.choice([0, 1e-3]), "atol": rng.choice([0, 1e-5])}
            verdict = passes(old, names)
            if verdict == passes(new, names):
                seen[verdict] += 1
                continue
            cause = next((cause for cause in differences if cause(a, b, verdict)), None)
            assert cause, f"{a!r} against {b!r}: the old one gives {verdict}"
            seen[cause] += 1
    # Both verdicts were met often, and no listed difference is imaginary.
    assert min(seen[True], seen[False]) > 300
    assert [cause for cause in differences if not seen[cause]] == []
    for cause in differences:
        assert WORDS[cause] in page(rule)
