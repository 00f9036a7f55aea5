"""The project's headers that a file includes, directly or not. Each is read once in a process."""

import os
import re
from functools import cache, cached_property

from codemod.core.rule import HeaderReader
from codemod.cpp.syntax.declarations import Declarations
from codemod.cpp.syntax.directives import read_directives
from codemod.cpp.syntax.nesting import Nesting
from codemod.cpp.syntax.sites import CppFile, per_file
from codemod.cpp.syntax.tokens import Tokens

_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\r\n]+)')
_COMMENT_OR_STRING = re.compile(r'//[^\r\n]*|/\*(?s:.*?)\*/|("(?:[^"\\\r\n]|\\.)*")')
# A word where a declaration could have its name, and not the `b` of `a.b` or `(b`.
_DECLARED_NAME = re.compile(r"[ \t\n*&{,](operator(?:[^\w\s(]+|\(\))|\w++(?![.-]))")
_TYPE_NAME = re.compile(
    r"(?:class|struct|union|enum|using)\s+(?:class\s+|struct\s+|[A-Z_\d]+\s+)?(?:\w+::)*(\w+)"
    r"\s*(?:[{:=<]|final)"
    r"|typedef[^;{]*?(\w+)\s*;"
)


class IncludedHeader:
    """Most are never tokenised, as a look at their text shows that a name is absent."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        # Without comments.
        self.code = _COMMENT_OR_STRING.sub(lambda found: found[1] or " ", text)
        # All that it may declare, and of those the types.
        self.names = frozenset(_DECLARED_NAME.findall(self.code))
        self.type_names = {keyed or typedef for keyed, typedef in _TYPE_NAME.findall(self.code)}

    @cached_property
    def declarations(self) -> Declarations:
        tokens = Tokens(self.code)
        return Declarations(Nesting(tokens, read_directives(tokens)))


_parsed = cache(IncludedHeader)


@per_file
def included_headers(file: CppFile) -> list[IncludedHeader]:
    lines = [f"#include {d.rest}" for d in file.directives if d.keyword == "include"]
    read, added = file.context.read_header, _added_header(file)
    return _reached(file, _named_in("\n".join(lines), file.source.path, read, added))


def is_included_by_target(file: CppFile) -> bool:
    """Whether the header of the new macros includes the file, directly or not."""
    path, read = file.source.path, file.context.read_header
    root = read(path, _added_header(file))
    own = root and read(path, os.path.basename(path))
    if not root or not own:
        return False
    return any(
        header.path == own.path for header in _reached(file, [_parsed(root.path, root.text)])
    )


def _added_header(file: CppFile) -> str:
    return file.target.headers[0].strip("<>")


def _reached(file: CppFile, pending: list[IncludedHeader]) -> list[IncludedHeader]:
    read, added = file.context.read_header, _added_header(file)
    found: dict[IncludedHeader, None] = {}
    while pending:
        header = pending.pop()
        if header not in found:
            found[header] = None
            pending += _included_by(header, read, added)
    return list(found)


@cache
def _included_by(header: IncludedHeader, read: HeaderReader, added: str) -> list[IncludedHeader]:
    return _named_in(header.code, header.path, read, added)


def _named_in(code: str, path: str, read: HeaderReader, added: str) -> list[IncludedHeader]:
    found = []
    for name in _INCLUDE.findall(code):
        # A run adds this include, and must not see more for having rewritten a header first.
        if name != added and (header := read(path, name)):
            found.append(_parsed(header.path, header.text))
    return found
