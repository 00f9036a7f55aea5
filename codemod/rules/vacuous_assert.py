"""Assertions that cannot fail. Under --verify, what was meant is tried, and written if it holds."""

import ast
from dataclasses import replace

from codemod.core import Finding, Kind, Leave, Rule, Settings, Status, Trigger, names
from codemod.python.emit.conversion import convert
from codemod.python.emit.new_calls import NewCall
from codemod.python.facts.defects import MEASURES, REFERENCE, MeantCall, defect_at
from codemod.python.facts.own_methods import calls_own_wrapper
from codemod.python.facts.sites import Facts
from codemod.python.libraries import LIBRARIES, NUMPY, Replacement, Risk
from codemod.python.syntax.assertions import Assertion
from codemod.python.syntax.bounds import ABSOLUTE
from codemod.python.syntax.comparisons import REDUCTIONS, read_declared, triggers
from codemod.python.syntax.prefilter import BRACKETS, REST_OF_STATEMENT, SKIP
from codemod.python.syntax.sites import Site
from codemod.rules import allclose, array_equal, array_less, assert_close, error_bound

REPAIRED = "this cannot fail, and what it meant to assert holds in your tests"
HIDES_FAILURE = "this test hides a failure, as what it meant to assert is false"

_REWRITING_RULES: list[Rule[Site]] = [
    module.RULE for module in (error_bound, assert_close, allclose, array_equal, array_less)
]
# Patterns for the triggers.
_LITERAL = r"[( ]*(?:[-+.\d]|\w{0,2}[\"'])"
_NUMBERS = r"(?:[-+.\d(\[]|[\w.]*array ?\()"
_GAP = r"(?>(?:[\s(]|#.*)*)"
_END = r"[) ]*(?:[,;]|$)"
_MEASURE = rf"\b(?:len|type|{'|'.join(MEASURES)})(?: ?[(\[]{SKIP}[)\]])?"
_SAME_SIDES = (
    rf"[ (](?=[\w.\[\]:, -]*?{_MEASURE})((?:len\( ?)?{REFERENCE})[ )]*(?:==|,)[ (]*\1(?![\w.])"
)
_SAME_ARGUMENTS = rf"\w*\s*\({_GAP}(?P<first>{REFERENCE})[\s)]*,{_GAP}(?P=first)(?![\w.])"
_HANDLERS = ("except AssertionError", "except (", "except(")
_BEFORE_HANDLER = rf"{REST_OF_STATEMENT}\s*except{_GAP}AssertionError[^:]*:\s*pass"


def judge(site: Site) -> Finding | None:
    defect = defect_at(site)
    if defect is None or calls_own_wrapper(site):
        return None
    finding = Finding(Status.DEFECT, site.start, site.end, defect.message)
    if defect.meant is None:
        return finding
    context = site.file.context
    if not context.settings.ask_tests:
        return finding._replace(waits=True)

    try:
        repair = _repair(site, defect.meant)
    except Leave as leave:
        return finding._replace(notes=(f"not repaired: {leave.reason}",))
    if values := context.evidence.hidden_failures.get(site.start):
        return finding._replace(message=HIDES_FAILURE, detail=values, hides_failure=True)
    if site.start in context.evidence.values:
        return repair._replace(message=REPAIRED)
    return finding._replace(questions=repair.questions)


def _repair(site: Site, meant: Assertion | MeantCall) -> Finding:
    """What the other rules would make of the statement that was meant."""
    if isinstance(meant, MeantCall):
        return _as_call(replace(site, assertion=None, is_repair=True), meant)
    meant_site = replace(site, assertion=meant, is_repair=True)
    for rule in _REWRITING_RULES:
        if finding := rule.judge(meant_site):
            return finding
    raise Leave("what it meant compares no arrays")


def _as_call(site: Site, meant: MeantCall) -> Finding:
    assert isinstance(site.node, ast.Expr) and isinstance(site.node.value, ast.Call)
    comparison = read_declared(site.node.value, meant.arguments, NUMPY)
    if comparison.reason_to_leave:
        raise Leave(comparison.reason_to_leave)
    calls = []
    for function in meant.functions:
        package_names = ("np", "numpy") if function.startswith("numpy.") else ()
        replacement = Replacement(function, package_names, risks=Risk.NONE)
        calls.append(NewCall(NUMPY, replacement, comparison.options))
    return convert(Facts(site, comparison, NUMPY), *calls)


def _triggers(_: Settings) -> list[Trigger]:
    comparisons = triggers(LIBRARIES.values(), *Kind)
    functions = [trigger for trigger in comparisons if not trigger.partners]
    measures = MEASURES | {"len", "type"}
    comma = names(",")
    swallowed = Trigger(names("assert"), pattern=_BEFORE_HANDLER, is_bare=True)
    return [
        *comparisons,
        # np.allclose(a, b) and (a == b).all(), as statements
        *(trigger._replace(pattern=r"[\s\\)]*+[(#]", is_bare=True) for trigger in functions),
        Trigger(names("all"), pattern=rf"(?<=\.all)\s*\((?!{SKIP} for )", is_bare=True),
        # assertEqual(a.all(), b.all())
        Trigger(REDUCTIONS, names("assertEqual assertEquals assertLess assertLessEqual")),
        # assert abs(a - b < tol)
        Trigger(ABSOLUTE, names("<"), rf"abs\w*[ )]*\([( ]*{SKIP}<"),
        # assertTrue(x for x in xs)
        Trigger(names("for"), pattern=rf"(?:^assert(?:True|_)?|\.all) ?\([( ]*{SKIP} for "),
        # assert [x == 0 for x in xs]
        Trigger(names("for"), pattern=rf"^assert(?:True|_)?[( ]*[\[{{]{SKIP}[\]}}]{_END}"),
        # assert (x, "why")
        Trigger(
            names("assert assertTrue assert_"),
            comma,
            rf"^(?:assert|\w+ ?\() ?\([( ]*{SKIP},{SKIP}\){_END}",
        ),
        # assertTrue(x, 12), assertTrue(12, x) and assertTrue(a.shape, b.shape)
        Trigger(names("assertTrue"), comma, rf"^\w+ ?\((?:{_LITERAL}|{SKIP}, ?{_NUMBERS})"),
        Trigger(measures, names("assertTrue"), rf'{_MEASURE}[ )]*, ?(?![ )]|\w?")'),
        # assert a.shape == a.shape
        Trigger(measures, names("== assertEqual assertEquals"), _SAME_SIDES),
        # assert_array_equal(a, a)
        Trigger(names("assert_"), pattern=_SAME_ARGUMENTS, is_bare=True),
        # assert_close(a, b), "why" and assertEqual(a, 1) and assertEqual(b, 2)
        Trigger(names("assert"), pattern=rf"[_A-Z]\w* *{BRACKETS}[ \\]*(?:,|and)", is_bare=True),
        # try: assert_close(a, b); except AssertionError: pass
        *(swallowed._replace(mention=handler) for handler in _HANDLERS),
    ]


RULE = Rule("vacuous-assert", "Report and repair assertions that cannot fail", _triggers, judge)
