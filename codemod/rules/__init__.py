"""The rules. Each is a module that holds its RULE, with its page beside it."""

import os
from collections import Counter
from functools import cache
from importlib import import_module

from codemod.core import Context, Evidence, Language, Outcome, Rule, Settings, Source, Triggers
from codemod.core.engine import analyse
from codemod.core.python_project import PythonProject
from codemod.core.rule import HeaderReader, Site

# A site goes to the first rule that has a word on it, so a defect comes before a rewrite.
RULES = {
    "vacuous-assert": Language.PYTHON,
    "helper": Language.PYTHON,
    "error-bound": Language.PYTHON,
    "assert-close": Language.PYTHON,
    "allclose": Language.PYTHON,
    "array-equal": Language.PYTHON,
    "array-less": Language.PYTHON,
    "unittest-methods": Language.PYTHON,
    "enforce": Language.CPP,
    "log-fatal": Language.CPP,
    "enforce-format": Language.CPP,
    "enforce-message": Language.CPP,
    "errors-namespace": Language.CPP,
}


def load(name: str) -> Rule[Site]:
    """Imported only now: a run that meets no assertion needs no rule."""
    rule: Rule[Site] = import_module(f"{__name__}.{name.replace('-', '_')}").RULE
    return rule


def page(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), f"{name}.md"), encoding="utf-8") as file:
        return file.read()


def any_active(language: Language, settings: Settings) -> bool:
    return any(RULES[name] is language and settings.runs(name) for name in RULES)


@cache
def active(language: Language, settings: Settings) -> list[Rule[Site]]:
    rules = [load(name) for name in RULES if RULES[name] is language]
    return [rule for rule in rules if settings.runs(rule.name, rule.is_default)]


@cache
def triggers(language: Language, settings: Settings) -> Triggers:
    return frozenset(t for rule in active(language, settings) for t in rule.triggers(settings))


def apply(
    source: Source,
    settings: Settings,
    width: int,
    evidence: Evidence,
    read_header: HeaderReader = lambda *_: None,
    project: PythonProject | None = None,
    is_test: bool = True,
    is_shipped: bool = False,
) -> Outcome:
    wanted = triggers(source.language, settings)
    context = Context(
        settings,
        width,
        wanted,
        evidence,
        [],
        read_header,
        project or PythonProject(),
        is_test,
        is_shipped,
        Counter(),
    )
    findings = analyse(source, active(source.language, settings), context, RULES)
    kept = source if findings else None
    warnings = tuple(context.warnings)
    return Outcome(
        source.path,
        settings,
        kept,
        tuple(findings),
        warnings=warnings,
        width=width,
        unseen=context.unseen,
    )
