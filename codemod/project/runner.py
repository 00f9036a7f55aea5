"""A file -> its outcome: read, prefilter, analyse."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from codemod import rules
from codemod.core import Evidence, FileError, Language, Outcome, RunError, Settings, Source
from codemod.core.errors import ProbedError
from codemod.core.ignores import is_generated
from codemod.project import shipping, style
from codemod.project.discover import Job
from codemod.project.headers import included_header
from codemod.project.reading import SOURCES, decode, holds_probes, read_bytes, refuse_binary


def examine(job: Job, data: bytes | None = None) -> Outcome:
    nothing = Outcome(job.path, job.settings)
    try:
        if (data := _worth_parsing(job, data)) is None:
            return nothing
        outcome = judge(decode(job.path, job.language, data), job.settings, Evidence())
        return outcome if job.formats_later else formatted(outcome)
    except FileError as error:
        return nothing._replace(error=error)
    except MemoryError:
        return nothing._replace(error=FileError("too large or too deeply nested for the memory"))
    except RunError:
        raise
    except Exception as error:
        # One odd file must not cost the user the rest of the run.
        return nothing._replace(error=FileError(f"a bug in codemod, please report it: {error!r}"))


def has_nothing(job: Job) -> bool:
    """Whether a cheap look shows that `examine` would have nothing to tell, not even an error."""
    with suppress(Exception):
        return _worth_parsing(job) is None
    return False


def _worth_parsing(job: Job, data: bytes | None = None) -> bytes | None:
    if not rules.any_active(job.language, job.settings):
        return None
    data = read_bytes(job.path) if data is None else data
    refuse_binary(data)
    if job.language is Language.PYTHON and holds_probes(data):
        raise ProbedError(
            "holds the probes of a --verify run: once that has ended, "
            "`codemod run` on the file takes them out"
        )
    triggers = partial(rules.triggers, job.language, job.settings)
    return data if job.is_sifted or SOURCES[job.language].may_hold_sites(data, triggers) else None


def judge(source: Source, settings: Settings, evidence: Evidence) -> Outcome:
    """Apply the rules, with all that the project around the file shows."""
    if is_generated(source):
        return Outcome(source.path, settings, generated=True)
    width = style.line_width(source.path, source.language, settings)
    is_python = source.language is Language.PYTHON
    is_test = is_python and shipping.is_test(source.path, settings)
    is_shipped = is_python and shipping.is_shipped(source.path, settings)
    with no_collection():
        return rules.apply(
            source,
            settings,
            width,
            evidence,
            included_header,
            style.ProjectOnDisk(source.path),
            is_test,
            is_shipped,
        )


@contextmanager
def no_collection() -> Iterator[None]:
    """For work that makes many objects and no garbage, where collecting doubles the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def formatted(outcome: Outcome) -> Outcome:
    has_drafts = any(finding.draft for finding in outcome.findings)
    if outcome.source and has_drafts and not style.clang_format_ignores(outcome.path):
        from codemod.project.clang_format import reformat

        return reformat(outcome.source, outcome)
    return outcome


def reexamine(outcome: Outcome, evidence: Evidence) -> Outcome:
    """The same sites, judged with what the tests or the compiler showed."""
    assert outcome.source
    starts = {finding.start for finding in outcome.findings}
    findings = formatted(judge(outcome.source, outcome.settings, evidence)).findings
    return outcome._replace(findings=tuple(f for f in findings if f.start in starts))
