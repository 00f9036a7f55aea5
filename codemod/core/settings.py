"""What the flags and the settings file say of one source file."""

from typing import NamedTuple


class Helper(NamedTuple):
    """A project's own comparison, and the assertion to write in its place."""

    replace: str
    assertion: str
    defaults: tuple[tuple[str, str], ...] = ()
    message: str | None = None


class OwnMacros(NamedTuple):
    """A project's own macros that throw."""

    header: str
    check: str
    throw: str
    message: str


class Settings(NamedTuple):
    # None stands for those that are on by default.
    rules: frozenset[str] | None = None
    extend_rules: frozenset[str] = frozenset()
    # None leaves it to what the source shows.
    exact: bool | None = None
    concise: bool = False
    rtol: str | None = None
    atol: str | None = None
    helper: tuple[Helper, ...] = ()
    errors_namespace: str | None = None
    glog_prefix: tuple[str, ...] = ()
    # None leaves it to what each part of the project uses.
    target: str | OwnMacros | None = None
    # None leaves it to the target.
    enforce_header: str | None = None
    clang_format: str | None = None
    line_length: int | None = None
    # Patterns of further files that count as tests, and the folder to which they are relative.
    test_files: tuple[str, ...] = ()
    folder: str = ""
    ask_tests: bool = False
    ask_compiler: bool = False
    fit_tolerances: bool = False

    @property
    def prefers_allclose(self) -> bool:
        """Whether `==` becomes assert_allclose even where the source shows no floats."""
        has_tolerance = self.rtol is not None or self.atol is not None
        is_chosen_alone = self.runs("allclose") and not self.runs("array-equal")
        return self.exact is False or has_tolerance or is_chosen_alone

    @property
    def converts_tensors(self) -> bool:
        """Whether a comparison may become the assertion of a tensor library."""
        return self.runs("assert-close")

    @property
    def seeks_weakness(self) -> bool:
        """Whether the probes also find out if a comparison could fail at all."""
        return self.runs("weak-assert", is_default=False)

    def runs(self, rule: str, is_default: bool = True) -> bool:
        is_chosen = is_default if self.rules is None else rule in self.rules
        return is_chosen or rule in self.extend_rules
