"""Learns the operands' types from the user's compiler, and keeps the rewrites that compile.

1. Each unit that reads a changed file is compiled with the rewrites and the type probes.
2. The rules run again with those types.
3. A unit that failed, or whose text the types changed, is compiled again. What breaks it is
   refused, until it compiles.
"""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, TypeVar

from codemod.core import Language, Notice, Outcome, Status
from codemod.scan.runner import reexamine
from codemod.verify.compiler import culprits
from codemod.verify.compiler.changed_file import ChangedFile, SiteKey
from codemod.verify.compiler.database import BuildUnit
from codemod.verify.compiler.diagnostics import first_error
from codemod.verify.compiler.includes import Readers
from codemod.verify.compiler.overlay import Overlay
from codemod.verify.compiler.type_probe import TypeProbe

NOT_IN_DATABASE = "unchecked: no unit in the database compiles this file"
FAILED_BEFORE = "unchecked: its unit did not compile before the rewrite"
NOT_COMPILED = "unchecked: the compiler said nothing of it, as under #if or in an unused template"
NO_TYPES = "the compiler reported no type at all, so the rewrites rest on the declarations alone"

Value = TypeVar("Value")
# Passes items on, and shows its progress. It is given their number and a label.
Track = Callable[[Iterable[Any], int, str], Iterator[Any]]


def ask_compiler(
    units: list[BuildUnit], jobs: int, track: Track, outcomes: list[Outcome]
) -> list[Outcome]:
    """The same outcomes, checked."""
    files = {}
    for outcome in outcomes:
        is_cpp = outcome.source and outcome.source.language is Language.CPP
        if is_cpp and any(finding.status is Status.FIXABLE for finding in outcome.findings):
            files[os.path.realpath(outcome.path)] = ChangedFile(outcome)
    if not files:
        return outcomes
    with tempfile.TemporaryDirectory(prefix="codemod-") as scratch:
        _CompilerRun(files, units, scratch, jobs, track).check()
    checked = {file.outcome.path: file.outcome for file in files.values()}
    return [checked.get(outcome.path, outcome) for outcome in outcomes]


def _find_readers(units: list[BuildUnit], changed: Collection[str], track: Track) -> Readers:
    groups = defaultdict(list)
    for unit in units:
        groups[unit.search_path].append(unit)
    readers = Readers(changed)
    for search_path, group in track(groups.items(), len(groups), "Finding headers"):
        readers.add(search_path, group)
    return readers


class _CompilerRun:
    """Updates the outcome of each of `files`, which go by their real paths."""

    def __init__(
        self,
        files: dict[str, ChangedFile],
        units: list[BuildUnit],
        scratch: str,
        jobs: int,
        track: Track,
    ) -> None:
        self._files = files
        self._jobs = jobs
        self._track = track
        self._probe = TypeProbe(files.values(), scratch)
        self._unanswered: set[SiteKey] = set()
        # The first error of each unit that did not compile before the rewrites.
        self._broken: dict[BuildUnit, str] = {}

        readers = _find_readers(units, files.keys(), track)
        self._reads = {unit: readers.reads[unit] for unit in units if unit in readers.reads}
        old_text = Overlay(scratch)
        self._compile_old_text = cache(old_text.compile)
        self._overlay = Overlay(scratch)
        for unit in self._reads:
            old_text.mirror(unit.directory)
            self._overlay.mirror(unit.directory)
        for path in readers.ways:
            self._overlay.take_in(path)

    def check(self) -> None:
        failed = self._compile_with_probes()
        retyped = self._apply_types()
        pending = []
        for unit, paths in self._reads.items():
            if unit not in self._broken and (unit in failed or paths & retyped):
                pending.append(unit)
        while pending:
            pending = self._compile_and_refuse(pending)
        for path, file in self._files.items():
            self._note_unchecked(
                file, [unit for unit, paths in self._reads.items() if path in paths]
            )

    def _compile_with_probes(self) -> list[BuildUnit]:
        """Gives the units that fail."""
        for path, file in self._files.items():
            self._overlay.write(path, file.text_with(file.edits() + self._probe.edits[file]))
        compile_unit = partial(self._probe.compile, overlay=self._overlay)
        succeeded = self._for_each(self._reads, compile_unit, "Compiling")
        failed = [unit for unit in succeeded if not succeeded[unit]]
        # After an error, a compiler stops or makes types up. So these are asked in the old text.
        for path, file in self._files.items():
            self._overlay.write(path, file.text_with(self._probe.edits[file]))
        compile_unit = partial(compile_unit, allow_warnings=True)
        succeeded = self._for_each(failed, compile_unit, "Learning types")
        self._set_aside_broken([unit for unit in failed if not succeeded[unit]])
        return failed

    def _apply_types(self) -> set[str]:
        """Run the rules again with the types. Gives the files whose new text changes by that."""
        evidence = self._probe.evidence(unit for unit in self._reads if unit not in self._broken)
        self._unanswered = self._probe.unanswered_sites(evidence)
        retyped = set()
        for path, file in self._files.items():
            if file in evidence:
                edits_before = file.edits()
                file.outcome = reexamine(file.outcome, evidence[file])
                if file.edits() != edits_before:
                    retyped.add(path)
            elif self._unanswered and not evidence:
                file.warn(Notice("-p", NO_TYPES))
        return retyped

    def _compile_and_refuse(self, units: list[BuildUnit]) -> list[BuildUnit]:
        """Compile the new text, and refuse what breaks it. Gives the units to try again."""
        for path, file in self._files.items():
            self._overlay.write(path, file.text_with(file.edits()))
        results = self._for_each(units, self._overlay.compile, "Compiling again")
        failed = self._set_aside_broken([unit for unit in units if not results[unit].succeeded])
        # An error that names no rewrite may only follow from one that does, so those go first.
        if culprits.refuse_named([results[unit].output for unit in failed], self._files):
            return failed
        failures = [(results[unit].output, self._reads[unit]) for unit in failed]
        if culprits.refuse_files(failures, self._files):
            return failed
        for unit in failed:
            self._broken[unit] = first_error(results[unit].output)
        return []

    def _set_aside_broken(self, units: list[BuildUnit]) -> list[BuildUnit]:
        """Note the units whose old text fails too, and give the others."""
        results = self._for_each(units, self._compile_old_text, "Compiling the old text")
        for unit, result in results.items():
            if not result.succeeded:
                self._broken[unit] = first_error(result.output)
        return [unit for unit in units if unit not in self._broken]

    def _for_each(
        self, units: Collection[BuildUnit], work: Callable[[BuildUnit], Value], label: str
    ) -> dict[BuildUnit, Value]:
        pool = ThreadPoolExecutor(self._jobs)
        try:
            values = self._track(pool.map(work, units), len(units), label)
            return dict(zip(units, values, strict=True))
        finally:
            # After Ctrl-C, no further compiler starts.
            pool.shutdown(cancel_futures=True)

    def _note_unchecked(self, file: ChangedFile, readers: list[BuildUnit]) -> None:
        """Add a note to each rewrite that no compiler has seen."""
        unchecked = file.rewrites()
        if not readers:
            note = NOT_IN_DATABASE
            file.warn(Notice("unchecked", f"{file.outcome.path} is in no unit of the database"))
        elif all(unit in self._broken for unit in readers):
            note = FAILED_BEFORE
            error = self._broken[readers[0]]
            file.warn(Notice("unchecked", f"{file.outcome.path} did not compile before: {error}"))
        else:
            note = NOT_COMPILED
            unchecked = [found for found in unchecked if (file, found.start) in self._unanswered]
        for rewrite in unchecked:
            file.replace(rewrite, rewrite._replace(notes=(*rewrite.notes, note)))
