"""Count the asserted calls of two operands that no rule knows, such as `assert tree_close(a, b)`.

It reads the text alone, since most such files are never parsed. The counts are only a hint.
"""

import builtins
import re
import sys
from collections import Counter
from collections.abc import Iterator

from codemod.core import compiled
from codemod.python.libraries import LIBRARIES

_FLAT = r"[^()\[\]{}]"
# Up to three deep.
_BRACKETS = rf"[(\[{{](?>{_FLAT}++|[(\[{{](?>{_FLAT}++|[(\[{{]{_FLAT}*+[)\]}}])*[)\]}}])*[)\]}}]"
_ARGUMENT = rf"(?>(?:[^()\[\]{{}},=]++|{_BRACKETS})+)"
_KEYWORDS = rf"(?>(?:,\s*\w+\s*={_ARGUMENT})*),?\s*"
# The call must be the whole condition. The commonest that are of no interest are passed at once.
_ASSERTED_CALL = (
    r"assert(?: |(?:True|_)\(\s*)(?!np\.|len\(|isinstance\()(?P<function>[\w.]++)"
    rf"\({_ARGUMENT}(?P<second>,\s*+{_ARGUMENT})?{_KEYWORDS}\)(?=[ \t]*[,)#\r\n])"
)
# Many methods take one argument. Only these compare.
_COMPARING_METHOD = r"(?i)equal|equiv|close|identical|same"
_IMPORTED_NAMES = r"import[ \t]+(\([^)]*|[^#\r\n]*)"
_BEFORE_IMPORT = r"[ \t]*(?:from[ \t]+(?P<module>[\w.]+)[ \t]+)?"


def asserted_predicates(text: str, module_name: str) -> Counter[str]:
    """By the name that a `helper` table wants: "mylib.tree_close", or ".equals" for a method."""
    counts: Counter[str] = Counter()
    calls = Counter(_asserted_calls(text))
    if not calls:
        return counts
    imports = dict(_imports(text))
    for (spelling, operands), count in calls.items():
        root, dot, rest = spelling.partition(".")
        name = spelling.rpartition(".")[2]
        if operands == 1:
            if dot and root not in imports and not _is_library_function(name):
                counts[f".{name}"] += count
        elif root in imports:
            if _is_own(imports[root] + dot + rest):
                counts[imports[root] + dot + rest] += count
        elif not dot and re.search(rf"(?m)^def {name}\(", text):
            counts[f"{module_name}.{name}"] += count
        elif not dot and "*" in imports and _is_own(f"{imports['*']}.{name}"):
            counts[f"{imports['*']}.{name}"] += count
    return counts


def _asserted_calls(text: str) -> Iterator[tuple[str, int]]:
    """Each function as it is spelled, with the number of its positional arguments."""
    for call in compiled(_ASSERTED_CALL).finditer(text):
        function = call["function"]
        before = _line_before(text, call.start())
        if hasattr(builtins, function) or "#" in before or ">>>" in before:
            continue
        if call["second"]:
            yield function, 2
        elif compiled(_COMPARING_METHOD).search(function.rpartition(".")[2]):
            yield function, 1


def _imports(text: str) -> Iterator[tuple[str, str]]:
    """`from .util import close as near` -> ("near", "util.close")"""
    for found in compiled(_IMPORTED_NAMES).finditer(text):
        statement = compiled(_BEFORE_IMPORT).fullmatch(_line_before(text, found.start()))
        if not statement:
            continue
        module = (statement["module"] or "").lstrip(".")
        names = re.sub("#.*", "", found[1])
        for name, alias in re.findall(r"([\w.]+|\*)(?:\s+as\s+(\w+))?", names):
            if name == "*":
                yield name, module
            elif statement["module"] or alias:
                yield alias or name, f"{module}.{name}".lstrip(".")
            else:
                package = name.partition(".")[0]
                yield package, package


def _line_before(text: str, at: int) -> str:
    return text[text.rfind("\n", 0, at) + 1 : at]


def _is_own(full_name: str) -> bool:
    """Neither of the standard library, nor of an array library that the rules know."""
    package, dot, _ = full_name.partition(".")
    if not dot or package in sys.stdlib_module_names or ".np." in full_name:
        return False
    return all(package != library.package for library in LIBRARIES.values())


def _is_library_function(name: str) -> bool:
    return any(name in library.functions for library in LIBRARIES.values())
