"""The engine without files or processes, for tests that try many inputs."""

from codemod import rules
from codemod.core import Evidence, Settings
from codemod.core.engine import rewritten
from codemod.files.reading import SOURCES, language_of


def examine(text, name, width=88, **settings):
    source = SOURCES[language_of(name)](name, text)
    is_test = name.startswith("test")
    outcome = rules.apply(source, Settings(**settings), width, Evidence(), is_test=is_test)
    return source, outcome.findings


def migrate(text, name="test_case.py", **options):
    return rewritten(*examine(text, name, **options))


def passes_prefilter(data, name, **settings):
    language = language_of(name)
    return SOURCES[language].may_hold_sites(
        data, lambda: rules.triggers(language, Settings(**settings))
    )
