import unittest

import numpy as np


def normalise(values):
    return values / values.sum()


class TestNormalise(unittest.TestCase):
    def test_shares(self):
        shares = normalise(np.array([1.0, 3.0]))
        self.assertTrue((shares == [0.25, 0.75]).all())
        self.assertTrue(np.allclose(shares.sum(), 1), "shares must add up")
        self.assertFalse(np.allclose(shares, 0.5))
