"""A C++ file, read as far as is possible without its headers."""

import re
from bisect import bisect_left
from functools import cached_property
from operator import attrgetter

from codemod.cpp.syntax.braces import Braces
from codemod.cpp.syntax.declarations import Declarations
from codemod.cpp.syntax.directives import Branch, read_directives
from codemod.cpp.syntax.nesting import Nesting
from codemod.cpp.syntax.tokens import Tokens


class ParsedFile:
    def __init__(self, text: str) -> None:
        self.tokens = Tokens(text)
        self.directives = read_directives(self.tokens)
        self.nesting = Nesting(self.tokens, self.directives)
        self.declarations = Declarations(self.nesting)

    @cached_property
    def definitions(self) -> dict[str, str]:
        """The macros that the file defines, each with the text after its name."""
        found = {}
        for directive in self.directives:
            if directive.keyword == "define" and (name := re.match(r"\w+", directive.rest)):
                found[name[0]] = directive.rest[name.end() :]
        return found

    def branch_at(self, index: int) -> Branch:
        before = bisect_left(self.directives, index, key=attrgetter("at"))
        return self.directives[before - 1].branch if before else Branch()

    def functions_named(self, name: str) -> list[tuple[int, Braces]]:
        """Each definition, constructors too: the index of its name, and its body."""
        found = []
        for at in self.tokens.indices([name]):
            if self.tokens.words[at + 1] != "(" or self.nesting.braces_around(at).function:
                continue
            opening = self.declarations.body_after(at + 1)
            if opening and self.nesting.braces(opening).heading.name.removesuffix("()") == name:
                found.append((at, self.nesting.braces(opening)))
        return found
