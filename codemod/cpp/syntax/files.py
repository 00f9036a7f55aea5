"""A C++ file, read as far as is possible without its headers."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from operator import attrgetter

from codemod.cpp.syntax.declarations import Declarations
from codemod.cpp.syntax.directives import Branch, read_directives
from codemod.cpp.syntax.nesting import Nesting
from codemod.cpp.syntax.tokens import Tokens, words_in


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

    @cached_property
    def macros_by_word(self) -> dict[str, list[str]]:
        """The file's macros whose bodies hold each word."""
        found = defaultdict(list)
        for name, body in self.definitions.items():
            for word in words_in(body):
                found[word].append(name)
        return dict(found)

    def line(self, index: int) -> int:
        """The number of the line on which a token starts."""
        return self.tokens.text.count("\n", 0, self.tokens.start(index)) + 1

    def branch_at(self, index: int) -> Branch:
        before = bisect_left(self.directives, index, key=attrgetter("at"))
        return self.directives[before - 1].branch if before else Branch()
