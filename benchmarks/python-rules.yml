# What a team would write for ast-grep: five forms, each in two wrappers.
id: allclose-keyword
language: python
rule: { pattern: "assert $NUMPY.allclose($$$ARGS)" }
constraints: { NUMPY: { regex: "^(np|numpy)$" } }
fix: "$NUMPY.testing.assert_allclose($$$ARGS)"
---
id: allclose-unittest
language: python
rule: { pattern: "self.assertTrue($NUMPY.allclose($$$ARGS))" }
constraints: { NUMPY: { regex: "^(np|numpy)$" } }
fix: "$NUMPY.testing.assert_allclose($$$ARGS)"
---
id: isclose-keyword
language: python
rule: { pattern: "assert $NUMPY.isclose($$$ARGS).all()" }
constraints: { NUMPY: { regex: "^(np|numpy)$" } }
fix: "$NUMPY.testing.assert_allclose($$$ARGS)"
---
id: isclose-unittest
language: python
rule: { pattern: "self.assertTrue($NUMPY.isclose($$$ARGS).all())" }
constraints: { NUMPY: { regex: "^(np|numpy)$" } }
fix: "$NUMPY.testing.assert_allclose($$$ARGS)"
---
id: array-equal-keyword
language: python
rule: { pattern: "assert $NUMPY.array_equal($$$ARGS)" }
constraints: { NUMPY: { regex: "^(np|numpy)$" } }
fix: "$NUMPY.testing.assert_array_equal($$$ARGS)"
---
id: array-equal-unittest
language: python
rule: { pattern: "self.assertTrue($NUMPY.array_equal($$$ARGS))" }
constraints: { NUMPY: { regex: "^(np|numpy)$" } }
fix: "$NUMPY.testing.assert_array_equal($$$ARGS)"
---
id: method-all-keyword
language: python
rule: { pattern: "assert ($A == $B).all()" }
fix: "np.testing.assert_array_equal($A, $B)"
---
id: method-all-unittest
language: python
rule: { pattern: "self.assertTrue(($A == $B).all())" }
fix: "np.testing.assert_array_equal($A, $B)"
---
id: function-all-keyword
language: python
rule: { pattern: "assert $NUMPY.all($A == $B)" }
constraints: { NUMPY: { regex: "^(np|numpy)$" } }
fix: "$NUMPY.testing.assert_array_equal($A, $B)"
---
id: function-all-unittest
language: python
rule: { pattern: "self.assertTrue($NUMPY.all($A == $B))" }
constraints: { NUMPY: { regex: "^(np|numpy)$" } }
fix: "$NUMPY.testing.assert_array_equal($A, $B)"
