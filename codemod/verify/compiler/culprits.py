"""Finds the rewrite or the include that breaks a unit, and refuses it."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import cache

from codemod.core import Finding
from codemod.verify.compiler.changed_file import ChangedFile, SiteKey
from codemod.verify.compiler.database import BuildUnit
from codemod.verify.compiler.diagnostics import CompileError, errors_in, first_error
from codemod.verify.compiler.overlay import Compilation, Overlay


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


def refuse_by_bisection(
    unit: BuildUnit, files: Mapping[str, ChangedFile], overlay: Overlay
) -> bool:
    """Refuse the first change in `files` with which the unit fails. False if there is none.

    The changes are put in order: each file's new include, then every rewrite. A compile with
    the first half of them shows in which half the culprit is.
    """
    includes = [file for file in files.values() if _gains_include(file)]
    rewrites = [(file, rewrite) for file in files.values() for rewrite in file.rewrites()]

    @cache
    def compile_first(count: int) -> Compilation:
        omitted = rewrites[max(count - len(includes), 0) :]
        for path, file in files.items():
            omitted_edits = {rewrite.edit for owner, rewrite in omitted if owner is file}
            edits = [edit for edit in file.edits() if edit not in omitted_edits]
            if file in includes[count:]:
                edits = []
            overlay.write(path, file.text_with(edits))
        return overlay.compile(unit)

    def fails(count: int) -> bool:
        return not compile_first(count).succeeded

    # The includes are tried first: they are the likelier cause of an error that names no site.
    if fails(len(includes)):
        counts = range(1, len(includes) + 1)
    else:
        counts = range(len(includes) + 1, len(includes) + len(rewrites) + 1)
    index = bisect_left(counts, True, key=fails)
    if index == len(counts):
        return False
    message = first_error(compile_first(counts[index]).output)
    if counts[index] <= len(includes):
        includes[index].refuse_include(message)
    else:
        file, rewrite = rewrites[index]
        file.refuse(rewrite, message)
    return True


def _gains_include(file: ChangedFile) -> bool:
    return any(finding.new_imports for finding in file.rewrites())
