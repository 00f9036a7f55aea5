"""The values that pass between the stages, and the pure engine."""

from codemod.core.edit import Edit, ImportUse, splice, splice_span
from codemod.core.errors import FileError, Leave, Reason, RunError
from codemod.core.finding import Finding, Status
from codemod.core.outcome import Outcome
from codemod.core.questions import Evidence, Kind
from codemod.core.rule import Context, Notice, Rule, Trigger, Triggers, compiled, names
from codemod.core.settings import Settings
from codemod.core.source import NEWLINE, Language, Source, display_width
