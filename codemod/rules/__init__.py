"""The rules. Each is a module that holds its RULE, with its page beside it."""

import os
from functools import cache
from importlib import import_module

from codemod.core import (
    Context,
    Evidence,
    FileError,
    Finding,
    Language,
    Notice,
    Outcome,
    Rule,
    Settings,
    Source,
    Triggers,
)
from codemod.core.cpp_project import NO_PROJECT, CppProject
from codemod.core.engine import analyse, every_finding
from codemod.core.ignores import MARKER, Ignores
from codemod.core.python_project import PythonProject
from codemod.core.rule import AnySite

# A site goes to the first rule that reports it, if only to leave it. So a rule about defects must
# come before those that would rewrite or leave the same site.
RULES: dict[str, Language | None] = {
    "vacuous-assert": Language.PYTHON,
    "weak-assert": Language.PYTHON,
    "helper": Language.PYTHON,
    "error-bound": Language.PYTHON,
    "assert-close": Language.PYTHON,
    "allclose": Language.PYTHON,
    "array-equal": Language.PYTHON,
    "array-less": Language.PYTHON,
    "almost-equal": Language.PYTHON,
    "unittest-methods": Language.PYTHON,
    "enforce": Language.CPP,
    "log-fatal": Language.CPP,
    "enforce-format": Language.CPP,
    "enforce-message": Language.CPP,
    "errors-namespace": Language.CPP,
    # It reads the comments of both languages, after the other rules.
    "unused-ignore": None,
}


def load(name: str) -> Rule[AnySite]:
    """Imported only now: a run that meets no assertion needs no rule."""
    rule: Rule[AnySite] = import_module(f"{__name__}.{name.replace('-', '_')}").RULE
    return rule


def page(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), f"{name}.md"), encoding="utf-8") as file:
        return file.read()


@cache
def may_run(language: Language, settings: Settings) -> bool:
    """False if the settings choose no rule for the language. It imports none."""
    return any(RULES[name] in (language, None) and settings.runs(name) for name in RULES)


def checks_ignores(settings: Settings) -> bool:
    return settings.runs("unused-ignore", is_default=False)


@cache
def active(language: Language, settings: Settings) -> list[Rule[AnySite]]:
    rules = [load(name) for name in RULES if RULES[name] is language]
    return [rule for rule in rules if settings.runs(rule.name, rule.is_default)]


@cache
def triggers(language: Language, settings: Settings) -> Triggers:
    rules = active(language, settings)
    return frozenset(trigger for rule in rules for trigger in rule.triggers(settings))


def apply(
    source: Source,
    settings: Settings,
    width: int,
    evidence: Evidence,
    cpp_project: CppProject = NO_PROJECT,
    project: PythonProject | None = None,
    is_test: bool = True,
    is_shipped: bool = False,
) -> Outcome:
    """Run the rules that the settings choose. The defaults suit a text that is in no project."""
    ignores = Ignores(source)
    context = Context(
        settings=settings,
        width=width,
        triggers=triggers(source.language, settings),
        evidence=evidence,
        warnings=_misspelled_rules(source, ignores),
        cpp_project=cpp_project,
        project=project or PythonProject(),
        is_test=is_test,
        is_shipped=is_shipped,
    )
    try:
        findings = analyse(source, active(source.language, settings), context, ignores)
        if checks_ignores(settings):
            findings += _unused_ignores(source, context, ignores, findings)
            findings.sort(key=lambda finding: finding.start)
    except RecursionError as error:
        raise FileError("nested too deeply to analyse") from error
    return Outcome(
        source.path,
        settings,
        source if findings else None,
        tuple(findings),
        warnings=tuple(context.warnings),
        width=width,
    )


def _misspelled_rules(source: Source, ignores: Ignores) -> list[Notice]:
    warnings = []
    for comment in ignores:
        place = f"{source.path}:{source.line(comment.start)}"
        for name in sorted(comment.rules.difference(RULES)):
            warnings.append(Notice(place, f"the ignore comment names no rule '{name}'"))
    return warnings


def _unused_ignores(
    source: Source, context: Context, ignores: Ignores, others: list[Finding]
) -> list[Finding]:
    from codemod.rules import unused_ignore

    language = source.language
    ran = [rule.name for rule in active(language, context.settings)]
    defaults = [rule.name for rule in active(language, Settings())]
    comments = unused_ignore.removable(ignores, ran, defaults)
    if not comments:
        return []
    # Read the file again with every rule on and its directives defused, which moves no offset.
    settings = context.settings._replace(rules=frozenset(RULES), ask_tests=True)
    context = context._replace(
        settings=settings, triggers=triggers(language, settings), warnings=[]
    )
    defused = type(source)(source.path, source.text.replace(MARKER, MARKER.upper()))
    try:
        possible = list(every_finding(defused, active(language, settings), context))
    except FileError:
        # An `ignore-file` comment is what keeps this error away.
        return []
    unused = unused_ignore.unused(comments, ignores, possible)
    return unused_ignore.findings(source, unused, ignores, others)
