"""Whether a `CHECK` that the project defines itself means what glog's does."""

import re
from collections.abc import Iterable
from functools import lru_cache

from codemod.core import Reason
from codemod.cpp.facts.project import Project, ProjectFile, Unit, unit
from codemod.cpp.families import CHECKS, GLOG, TARGETS
from codemod.cpp.syntax.directives import ELSES, IFS
from codemod.cpp.syntax.files import ParsedFile
from codemod.cpp.syntax.sites import CppFile, CppSite, per_file

OWN_MACROS = Reason(
    "the file defines the old macros or the new ones itself", "convert it by hand if it must"
)
TEST_FRAMEWORK = Reason("CHECK is doctest's or Catch2's here, and does not abort", "keep it")
CAUGHT_BY_NAME = Reason(
    "the project's own macro throws a type that a handler catches by name",
    "make those handlers catch std::exception, and run again",
)
OTHER_MEANING = Reason(
    "the project defines this macro, and not as a check that ends the program",
    "keep it, or remove that definition and run again",
)
UNREAD_HEADER = Reason(
    "the macro comes from a logging header that is not in the project, and may throw already",
    "check that header out, as with `git submodule update --init`, and run again",
)

_LOGGING_HEADER = re.compile(r"(?i)(?:.*[/_])?(?:log|logging|logger|check)\.h\w*")
_KNOWN_FOLDERS = tuple(each for family in (GLOG, *TARGETS.values()) for each in family.folders)
_TEST_FRAMEWORK = re.compile(r"(?:^|/)(?:doctest\w*\.h$|catch(?:_\w+)?\.hpp$|catch2/)")
_TESTS_TRUTH = re.compile(r"!(?!=)|\?|\belse\b|\bnot\b|\bfalse\b|(?i:assert|check|enforce)\w*\s*\(")
_ENDS_PROGRAM = re.compile(r"(?i)fatal|abort|exit|terminate|throw|trap|assert|panic|\bdie\b")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_SWITCH = re.compile(r"!?\s*(?:defined\b[\s(]*)?(?P<name>[A-Za-z]\w*)[\s)]*(?:/[/*].*)?")


def reason_in_definition(site: CppSite) -> Reason | None:
    """Why the site's macro is not glog's, nor one that means the same."""
    file = site.file
    if _defines_macros(file) or site.spelling in file.definitions:
        return OWN_MACROS
    if site.spelling in CHECKS and _uses_test_framework(file):
        return TEST_FRAMEWORK
    if home := definer(site):
        return _reason_in_header(unit(file).project, home, site.spelling, site.name == GLOG.check)
    # Whoever names a prefix vouches for its macros.
    return _reason_in_unread_header(file) if site.spelling == site.name else None


def definer(site: CppSite) -> ProjectFile | None:
    """The project's header that defines the site's macro."""
    around = unit(site.file)
    if site.spelling not in around.macros:
        return None
    return next((header for header in around.headers if site.spelling in header.macros), None)


def full_body(header: Unit, name: str) -> str:
    """The bodies of a macro and of all that it uses, without their strings."""
    body = header.expansion(name)
    # `LOG_##severity` stands for LOG_FATAL.
    pasted = [header.expansion(f"{start}FATAL") for start in re.findall(r"(\w+)\s*##", body)]
    return _STRING.sub('""', "\n".join([body, *pasted]))


@per_file
def _reason_in_unread_header(file: CppFile) -> Reason | None:
    """Set if the macros can only come from a logging library that is neither read nor known."""
    around, disk = unit(file), file.context.cpp_project
    if any(map(_LOGGING_HEADER.fullmatch, around.includes)):
        return _unread_logging(around.project, around.files)
    # It leaves the include to the files that use it.
    return _unread_logging_in_part(around.project, disk.part_of(around.file.path))


@lru_cache(maxsize=64)
def _unread_logging_in_part(project: Project, part: str) -> Reason | None:
    found = project.disk.holding(["ogging.h", "log.h"], part)
    return _unread_logging(project, (project.file(each.path, each.text) for each in found))


def _unread_logging(project: Project, files: Iterable[ProjectFile]) -> Reason | None:
    reason = None
    for file in files:
        for name in filter(_LOGGING_HEADER.fullmatch, file.includes):
            if name.startswith(_KNOWN_FOLDERS) or "/glog/" in name:
                return None
            header = project.header(file, name)
            if header and GLOG.check in header.macros:
                return None
            if not header and not reason:
                reason = file.blamed(UNREAD_HEADER, file.line_of(re.escape(name)))
    return reason


@per_file
def _defines_macros(file: CppFile) -> bool:
    """Whether it is the home of macros that are read or written."""
    prefixed = [spelled for spelled, name in file.glog_names.items() if spelled != name]
    return not file.definitions.keys().isdisjoint([*GLOG.checks, *prefixed, *file.target.macros])


@per_file
def _uses_test_framework(file: CppFile) -> bool:
    return any(map(_TEST_FRAMEWORK.search, unit(file).includes))


@lru_cache(maxsize=64)
def _reason_in_header(
    project: Project, header: ProjectFile, name: str, takes_condition: bool
) -> Reason | None:
    around = project.unit(header)
    body = full_body(around, name)
    files = _with_sources(project, around.files)
    other_meaning = header.blamed(OTHER_MEANING, header.line_of(rf"define\s+{name}\b"))
    if takes_condition and not _TESTS_TRUTH.search(body):
        # As in `#define CHECK(call) if ((call) != cudaSuccess) exit(1)`, where zero is success.
        return other_meaning
    if re.search(r"\b(?:return|goto)\b", body) and not _ENDS_PROGRAM.search(body):
        return other_meaning
    called = _called_in(body)
    helpers = [file for file in files if any(map(file.may_declare, called))]
    ends_program = any(map(_ENDS_PROGRAM.search, [body, *(file.code for file in helpers)]))
    if not ends_program and not _forwards(body, around):
        return other_meaning
    thrown = _thrown_types(project, body, helpers)
    return _reason_in_handlers(project, thrown) if thrown else None


def _called_in(body: str) -> set[str]:
    """The functions and classes that a macro's body may use. Its parameters come first."""
    return set(re.findall(r"(\w+)\s*[({]", body)) - {"if", "while", "do", "else", "for"}


def _forwards(body: str, around: Unit) -> bool:
    """To a library's macro, as `#define CHECK(c) ABSL_CHECK(c)` does."""
    used = re.findall(r"\w*(?:CHECK|LOG|ENFORCE)\w*", body)
    return any(name not in around.macros for name in used)


def _with_sources(project: Project, headers: list[ProjectFile]) -> list[ProjectFile]:
    """`log.h` -> also each `log.cc`."""
    names = [header.stem + suffix for header in headers for suffix in (".cc", ".cpp", ".cxx")]
    sources = [source for name in names for source in project.disk.named(name)]
    return headers + [project.file(source.path, source.text) for source in sources]


def _thrown_types(project: Project, body: str, helpers: list[ProjectFile]) -> set[str]:
    """Empty if the macro aborts, unless the build turns on a switch."""
    statements = re.findall(r"\bthrow\b[^;]*", body)
    for file in helpers:
        statements += _default_throws(file.parsed, project, _called_in(body))
    if not statements:
        return set()
    # A throw may not spell its type, as in `throw Finish();`, so each error class counts.
    for file in helpers:
        statements += re.findall(r"(?:class|struct)\s[^;{:]*:[^;{]*(?i:exception|error)", file.code)
    names = set(re.findall(r"\w+", " ".join(statements)))
    return {name for name in names if re.search("^[A-Z]|error", name)} - {"EnforceNotMet"}


def _default_throws(file: ParsedFile, project: Project, helpers: set[str]) -> list[str]:
    """The throw statements in these functions and classes."""
    found = []
    for at in file.tokens.indices(["throw"]):
        braces = file.nesting.braces_around(at)
        names = {each.heading.name for each in braces.outwards()}
        if braces.function:
            names.add(braces.function.owner)
        if names & helpers and not _needs_switch(file, at, project):
            found.append(" ".join(file.tokens.words[at : file.declarations.next_of(at, ";")]))
    return found


def _needs_switch(file: ParsedFile, at: int, project: Project) -> bool:
    """Whether a token is under `#ifdef X` or `#if X`, where no file turns X on."""
    # For each open `#if`: whether its present branch, and its `#else`, need a switch.
    open_ifs: list[tuple[bool, bool]] = []
    for directive in file.directives:
        if directive.at > at:
            break
        if directive.keyword in IFS:
            is_off = _is_switched_off(directive.rest, project)
            is_negated = directive.keyword == "ifndef" or directive.rest.startswith("!")
            open_ifs.append((is_off and not is_negated, is_off and is_negated))
        elif open_ifs and directive.keyword in ELSES:
            _, needs_switch = open_ifs.pop()
            open_ifs.append((needs_switch, needs_switch))
        elif open_ifs and directive.keyword == "endif":
            open_ifs.pop()
    return any(needs_switch for needs_switch, _ in open_ifs)


def _is_switched_off(test: str, project: Project) -> bool:
    """For `X`, `defined(X)` or `!X`: whether the project leaves X undefined, or makes it 0."""
    switch = _SWITCH.fullmatch(test)
    if not switch:
        return False
    definers = project.holding(switch["name"])
    return all(file.macros.get(switch["name"], "0").strip() == "0" for file in definers)


def _reason_in_handlers(project: Project, types: set[str]) -> Reason | None:
    handler = rf"catch\s*\([^)]*\b(?:{'|'.join(sorted(types))})\b"
    for file in project.holding("catch"):
        if re.search(handler, file.code):
            return file.blamed(CAUGHT_BY_NAME, file.line_of(handler))
    return None
