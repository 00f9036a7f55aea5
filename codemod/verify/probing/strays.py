"""Probes that outlived their run, in a stash, a commit or a copy elsewhere."""

import os

from codemod.core import FileError, Language, Notice, Outcome
from codemod.files.reading import read_bytes
from codemod.scan import runner
from codemod.scan.discover import Job
from codemod.verify.probing import journal
from codemod.verify.probing.instrument import journal_named_in
from codemod.verify.probing.location import existing_journals


def cleaned(probed: Outcome) -> Outcome:
    """Takes the probes out of a file, and examines what is left."""
    try:
        if _is_in_use(probed.path):
            raise FileError("holds the probes of a --verify run that is under way: let it end")
        journal.take_probes_out(probed.path)
    except FileError as error:
        return probed._replace(error=error)
    outcome = runner.examine(Job(probed.path, Language.PYTHON, probed.settings))
    notice = Notice("stray probes", f"taken out of {probed.path}")
    return outcome._replace(warnings=(notice, *outcome.warnings))


def _is_in_use(path: str) -> bool:
    folders = [location.folder for location in existing_journals([path])]
    # That run may have been started in another tree, such as the one that holds this submodule.
    named_folder = journal_named_in(read_bytes(path))
    if named_folder and os.access(named_folder, os.R_OK):
        folders.append(named_folder)
    return any(journal.is_in_use(folder) for folder in folders)
