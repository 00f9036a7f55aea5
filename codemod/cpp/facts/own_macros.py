"""Whether a `CHECK` that the project defines itself means what glog's does."""

import re
from collections.abc import Iterable
from functools import lru_cache

from codemod.core import Reason
from codemod.cpp.facts.project import Project, ProjectFile, Unit, unit
from codemod.cpp.families import CHECKS, GLOG, TARGETS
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
_TEST_FRAMEWORK = re.compile(r"doctest\w*\.h|catch(?:(?:_\w+)?\.hpp|2/)")
_TESTS_TRUTH = re.compile(r"!(?!=)|\?|\belse\b|\bnot\b|\bfalse\b|(?i:assert|check|enforce)\w*\s*\(")
_ENDS_PROGRAM = re.compile(r"(?i)fatal|abort|exit|terminate|throw|trap|assert|panic|\bdie\b")
_LIBRARY_MACRO = re.compile(r"\w*(?:CHECK|LOG|ENFORCE)\w*")
_THROW_OR_ERROR_CLASS = re.compile(
    r"\bthrow\b[^;]*|(?:class|struct)\s[^;{:]*:[^;{]*(?i:exception|error)"
)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def reason_in_definition(site: CppSite) -> Reason | None:
    """Why the site's macro is not glog's, nor one that means the same."""
    file = site.file
    if _defines_macros(file) or site.spelling in file.definitions:
        return OWN_MACROS
    if site.spelling in CHECKS and _uses_test_framework(file):
        return TEST_FRAMEWORK
    if home := definer(site):
        return _reason_in_header(
            unit(file).project.unit(home), site.spelling, site.name == GLOG.check
        )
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
    return _TEST_FRAMEWORK.search("\n".join(unit(file).includes)) is not None


@lru_cache(maxsize=64)
def _reason_in_header(around: Unit, name: str, takes_condition: bool) -> Reason | None:
    """For a macro that this header defines."""
    header, body = around.file, full_body(around, name)
    code = "\n".join([body, *(file.code for file in _helpers(around, body))])
    # Unlike `#define CHECK(call) if ((call) != cudaSuccess) exit(1)`, where zero is success.
    tests_truth = not takes_condition or _TESTS_TRUTH.search(body)
    # As `#define CHECK(c) ABSL_CHECK(c)` does.
    forwards = any(used not in around.macros for used in _LIBRARY_MACRO.findall(body))
    returns = re.search(r"\b(?:return|goto)\b", body) and not _ENDS_PROGRAM.search(body)
    if not tests_truth or returns or not (forwards or _ENDS_PROGRAM.search(code)):
        return header.blamed(OTHER_MEANING, header.line_of(rf"define\s+{name}\b"))
    return _reason_in_handlers(around.project, code) if "throw" in code else None


def _helpers(around: Unit, body: str) -> list[ProjectFile]:
    """The headers that may declare what a macro's body calls, and the `log.cc` of a `log.h`."""
    project = around.project
    called = set(re.findall(r"(\w+)\s*[({]", body)) - {"if", "while", "do", "else", "for"}
    names = [header.stem + suffix for header in around.files for suffix in (".cc", ".cpp", ".cxx")]
    sources = [project.file(each.path, each.text) for n in names for each in project.disk.named(n)]
    return [file for file in around.files + sources if any(map(file.may_declare, called))]


def _reason_in_handlers(project: Project, code: str) -> Reason | None:
    """A throw may not spell its type, as in `throw Finish();`, so each error class counts too."""
    statements = " ".join(_THROW_OR_ERROR_CLASS.findall(code))
    types = set(re.findall(r"\b(?:[A-Z]\w*|\w*error\w*)", statements)) - {"EnforceNotMet"}
    handler = rf"catch\s*\([^)]*\b(?:{'|'.join(sorted(types))})\b"
    for file in project.holding("catch") if types else ():
        if re.search(handler, file.code):
            return file.blamed(CAUGHT_BY_NAME, file.line_of(handler))
    return None
