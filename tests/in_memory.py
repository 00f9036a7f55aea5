"""The engine without files or processes, for tests that try many inputs."""

from codemod.core.edit import splice
from codemod.core.engine import analyse, edits_of
from codemod.core.rule import Context
from codemod.core.settings import Settings
from codemod.core.source import Source
from codemod.project.reading import language_of
from codemod.rules import RULES


def examine(text, name, width=88, **settings):
    source = Source(name, language_of(name), text)
    findings, _ = analyse(source, Context(Settings(frozenset(RULES), **settings), width, {}))
    return source, findings


def migrate(text, name="test_case.py", **options):
    source, findings = examine(text, name, **options)
    return splice(text, edits_of(source, findings))
