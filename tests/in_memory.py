"""The engine without files or processes, for tests that try many inputs."""

from codemod.engine import analyse, edits_of
from codemod.model import Context, Settings, Source, splice
from codemod.reading import language_of
from codemod.rules import RULES


def examine(text, name, width=88, **settings):
    source = Source(name, language_of(name), text)
    findings, _ = analyse(source, Context(Settings(frozenset(RULES), **settings), width, {}))
    return source, findings


def migrate(text, name="test_case.py", **options):
    source, findings = examine(text, name, **options)
    return splice(text, edits_of(source, findings))
