"""The old and the new statement, run with NumPy on generated values, give the same verdict."""

import numpy as np
import pytest
from verdicts import assert_differences, pair


def shapes_broadcast(a, b, old):
    """only match by broadcasting"""
    return old and np.shape(a) != np.shape(b) and np.ndim(a) and np.ndim(b)


def nan_against_nan(a, b, old):
    """NaN against NaN"""
    return not old and (np.isnan(a) & np.isnan(b)).any()


def within_tolerance(a, b, old):
    """within `rtol=1e-07`"""
    return not old and np.allclose(a, b, rtol=1e-7, atol=0)


def scalar_against_array(a, b, old):
    """scalar against an array"""
    return not old and (np.ndim(a) == 0) != (np.ndim(b) == 0)


def python_number(a, b, old):
    """Python number"""
    return type(b) in (int, float, complex) and a.dtype != np.asarray(b).dtype


def equal_infinities(a, b, old):
    """Equal infinities"""
    return not old and (np.isinf(a) & (a == b)).any()


def empty(a, b, old):
    """Empty arrays"""
    return not old and not (np.size(a) and np.size(b))


def at_the_bound(a, b, old):
    """equal to a strict bound"""
    return (
        not old and np.allclose(a, b, rtol=0, atol=0.01) and np.isclose(abs(a + 0j - b), 0.01).any()
    )


def narrow_type(a, b, old):
    """Integers whose difference overflows"""
    return np.result_type(a, b).kind in "iub" or np.result_type(a, b).itemsize < 8


CASES = [
    (
        "error-bound",
        "abs(a - b).max() < 0.01",
        {},
        [shapes_broadcast, equal_infinities, empty, at_the_bound, narrow_type],
    ),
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


@pytest.mark.parametrize(("rule", "condition", "settings", "differences"), CASES)
def test_verdicts_differ_only_as_the_page_says(rule, condition, settings, differences):
    old = f"import numpy as np\nassert {condition}\n"
    assert_differences(rule, old, pair, differences, **settings)
