"""Finds the rewrite or the file that breaks a unit, and refuses it."""

from collections.abc import Mapping

from codemod.core import Finding
from codemod.verify.compiler.changed_file import ChangedFile, SiteKey
from codemod.verify.compiler.diagnostics import CompileError, errors_in, first_error


def refuse_named(outputs: list[str], files: Mapping[str, ChangedFile]) -> bool:
    """Refuse each rewrite that one of the compiler's errors leads back to. False if none does."""
    # A refusal moves the lines below it, so all are found first.
    culprits: dict[SiteKey, tuple[Finding, str]] = {}
    for output in outputs:
        for error in errors_in(output):
            if named := _innermost_rewrite(error, files):
                file, rewrite = named
                culprits.setdefault((file, rewrite.start), (rewrite, error.message))
    for (file, _), (rewrite, message) in culprits.items():
        file.refuse(rewrite, message)
    return bool(culprits)


def _innermost_rewrite(
    error: CompileError, files: Mapping[str, ChangedFile]
) -> tuple[ChangedFile, Finding] | None:
    for path, line in error.places:
        if path in files and (rewrite := files[path].rewrite_at(line)):
            return files[path], rewrite
    return None


def refuse_files(failures: list[tuple[str, set[str]]], files: Mapping[str, ChangedFile]) -> bool:
    """For errors that name no rewrite: refuse one file for each output. False if none is left.

    With each output come the files that its unit reads. The first that it names is the nearest.
    """
    culprits: dict[str, str] = {}
    for output, paths in failures:
        changed = [path for path in sorted(paths) if files[path].rewrites()]
        named = sorted((path for path in changed if path in output), key=output.index)
        for path in (named or changed)[:1]:
            culprits.setdefault(path, first_error(output))
    for path, message in culprits.items():
        files[path].refuse_all(message)
    return bool(culprits)
