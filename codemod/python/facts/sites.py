"""All that the source shows of one site. It is worked out once, and later steps read it."""

import ast
import re
from dataclasses import dataclass, replace
from functools import cached_property

from codemod.core import Kind, Settings, names
from codemod.python.facts.array_types import UNKNOWN_TYPE
from codemod.python.facts.effects import interfere
from codemod.python.facts.literals import is_literal, literal_numbers
from codemod.python.facts.values import Value
from codemod.python.facts.vocabulary import CONVERTERS
from codemod.python.facts.walk import value_of
from codemod.python.libraries import LIBRARIES, NUMPY, Library, LibraryRule, by_precedence
from codemod.python.syntax.caching import per_file
from codemod.python.syntax.comparisons import Comparison
from codemod.python.syntax.nodes import last_name
from codemod.python.syntax.sites import Site

_SYMMETRIC = (Kind.EQUAL, Kind.ARRAY_EQUAL, Kind.BOUND, Kind.ALMOST_EQUAL)
_EXPECTED_WORDS = names(
    "expected expect ref reference gt truth want wanted desired golden gold correct answer"
)


@dataclass
class Facts:
    site: Site
    comparison: Comparison
    # Whose arrays are compared.
    library: Library

    @property
    def kind(self) -> Kind:
        return self.comparison.kind

    @property
    def settings(self) -> Settings:
        return self.site.file.context.settings

    @cached_property
    def values(self) -> list[Value]:
        """Those of the operands."""
        return [value_of(self.site, operand) for operand in self.comparison.operands]

    @cached_property
    def types(self) -> frozenset[str]:
        """All that either operand may be."""
        return frozenset[str]().union(*(value.types for value in self.values))

    def is_for(self, rule: LibraryRule, *kinds: Kind) -> bool:
        """Whether it is of one of these kinds, and its library names this rule."""
        return self.library.rule == rule and self.kind in kinds


@per_file
def comparison_at(site: Site) -> Facts | None:
    """Of `assert np.allclose(a, b)` and the like."""
    return _facts(site, site.comparison)


@per_file
def bound_at(site: Site) -> Facts | None:
    """Of `assert abs(a - b).max() < tol` and the like."""
    return _facts(site, site.bound)


@per_file
def check_at(site: Site) -> Facts | None:
    """Of `np.testing.assert_allclose(a, b)` and the like."""
    return _facts(site, site.check)


def _facts(site: Site, comparison: Comparison | None) -> Facts | None:
    if comparison is None:
        return None
    facts = Facts(site, _with_expected_second(site, comparison), comparison.library or NUMPY)
    if comparison.is_method and not _may_be_its_method(facts):
        return None
    if comparison.operands_tell_library:
        facts.library = _library_of_operands(facts)
    return facts


def _with_expected_second(site: Site, comparison: Comparison) -> Comparison:
    """A failure calls the first operand ACTUAL, and the second DESIRED."""
    if len(comparison.operands) != 2 or comparison.is_method:
        return comparison
    rtol = comparison.options.get("rtol")
    has_no_rtol = rtol is not None and literal_numbers(rtol) == [0]
    # A defect has no verdict to keep.
    is_free = comparison.kind is Kind.CLOSE and site.is_repair
    if comparison.kind not in _SYMMETRIC and not has_no_rtol and not is_free:
        return comparison
    first, second = comparison.operands
    if is_literal(second) or ":=" in site.file.text(second):
        return comparison
    is_named_so = _is_named_as_expected(first) and not _is_named_as_expected(second)
    if is_literal(first) or (is_named_so and not interfere(site, first, second)):
        return replace(comparison, operands=(second, first))
    return comparison


def _is_named_as_expected(node: ast.expr) -> bool:
    """`expected`, `self.ref_out[0]`, `want.numpy()` and `np.array(gt)`"""
    match node:
        case ast.Name(name):
            return _has_expected_word(name)
        case ast.Attribute(inner, name) | ast.Subscript(inner, ast.Constant(str(name))):
            return _has_expected_word(name) or _is_named_as_expected(inner)
        case ast.Call(function, [inner, *_]) if last_name(function) in CONVERTERS:
            return _is_named_as_expected(inner)
        case ast.Subscript(inner) | ast.Call(inner):
            return _is_named_as_expected(inner)
    return False


def _has_expected_word(name: str) -> bool:
    return not _EXPECTED_WORDS.isdisjoint(re.findall("[a-z]+", name.lower()))


def _may_be_its_method(facts: Facts) -> bool:
    """Any class may have a method `equal`."""
    if not facts.values:
        return False
    receiver, package = facts.values[0], facts.library.package
    if package in receiver.types:
        return True
    return UNKNOWN_TYPE in receiver.types and package in facts.site.file.libraries


def _library_of_operands(facts: Facts) -> Library:
    """As the user's tests show it, or else the source."""
    file = facts.site.file
    answer = file.context.evidence.values.get(facts.site.start)
    if answer and LIBRARIES[answer.candidate.library].array_class:
        return LIBRARIES[answer.candidate.library]
    for library in by_precedence():
        # Following the values is slow, and needless where the file knows no other library.
        is_possible = library is not facts.library and file.mentions(library.package)
        if is_possible and any(value.is_only(library.package) for value in facts.values):
            return library
    return facts.library
