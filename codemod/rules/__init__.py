"""The list of rules. Each has a module of its name with a `judge` function, and a page."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from codemod.core.finding import Finding
from codemod.core.settings import Settings
from codemod.core.source import Language


class Rule(NamedTuple):
    name: str
    language: Language
    summary: str

    def load(self) -> Callable[[Any], Finding | None]:
        """Import the rule only now: a run that meets no site needs none of them."""
        module = import_module(f"{__name__}.{self.name.replace('-', '_')}")
        judge: Callable[[Any], Finding | None] = module.judge
        return judge

    def page(self) -> str:
        path = os.path.join(os.path.dirname(__file__), f"{self.name}.md")
        with open(path, encoding="utf-8") as file:
            return file.read()


# A site goes to the first rule that has a word on it, so a defect comes before a rewrite.
RULES = {
    rule.name: rule
    for rule in (
        Rule("vacuous-assert", Language.PYTHON, "Report assertions that cannot fail"),
        Rule("allclose", Language.PYTHON, "np.allclose and (a == b).all() -> assert_allclose"),
        Rule("array-equal", Language.PYTHON, "np.array_equal -> assert_array_equal"),
        Rule("array-less", Language.PYTHON, "(a < b).all() -> assert_array_less"),
        Rule("enforce", Language.CPP, "The CHECK family -> PADDLE_ENFORCE_*"),
        Rule("log-fatal", Language.CPP, "LOG(FATAL) -> PADDLE_THROW"),
        Rule("enforce-format", Language.CPP, "Report formats that do not match their arguments"),
    )
}


def active_rules(language: Language, settings: Settings) -> list[Rule]:
    return [r for r in RULES.values() if r.language is language and r.name in settings.rules]
