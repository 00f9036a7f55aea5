"""The declarations of a name in one file. Only the names that are asked for are looked at."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, cached_property
from itertools import takewhile
from typing import NamedTuple

from codemod.core import names
from codemod.cpp.syntax.braces import CLASS_KEYS, Body, Braces, Heading
from codemod.cpp.syntax.expressions import COMMA, Expr, expression
from codemod.cpp.syntax.nesting import Nesting
from codemod.cpp.syntax.tokens import is_name
from codemod.cpp.syntax.types import QUALIFIERS, UNKNOWN, Type, read_type

# What may stand between a type and the name that it declares.
_DECLARATORS = QUALIFIERS | {"*", "&", "&&", "..."}
_AFTER_NAME = names("= ; , ) : { ( [ ] >")
_AFTER_TYPE_NAME = names("= , > { : final <")
_BEFORE_TYPE = names('; { } ( , : > >> ) ] "C"')
# A name after one of these is used, not declared.
_BEFORE_USE = names(". -> ( = == != < << + - / ! ? ; return")
_NOT_TYPES = names(
    "return else do case delete throw new goto not and or sizeof co_return co_await co_yield "
    "namespace using operator public private protected"
)
_IN_TEMPLATE = names("< :: , * & && ( ) [ ] ... + -")
_CONTROL = names("if for while switch catch constexpr")
# In tokens. It keeps the time linear.
_LONGEST_TYPE = 80


class Role(Enum):
    VARIABLE = auto()
    PARAMETER = auto()
    FUNCTION = auto()
    ENUMERATOR = auto()
    CLASS = auto()
    ENUM = auto()
    # Also a template's parameter, whose meaning is unknown.
    ALIAS = auto()


class Declaration(NamedTuple):
    # The file that holds it, and the index of its name there.
    home: "Declarations"
    at: int
    role: Role
    # For a function, what it returns.
    type: Type
    # The class or the enum that it belongs to.
    owner: str = ""
    # For a local name, the last token that sees it.
    visible_until: int | None = None

    @property
    def name(self) -> str:
        return self.home.words[self.at]

    @property
    def namespace(self) -> tuple[str, ...]:
        return self.home.nesting.braces_around(self.at).namespace

    @property
    def initial_value(self) -> Expr | None:
        """The `x` of `T name = x`, or the range of `for (T name : x)`."""
        if self.home.words[self.at + 1] not in ("=", ":"):
            return None
        value = self.home.assigned_value(self.at)
        return value if value.words else None

    @property
    def is_loop_variable(self) -> bool:
        """As in `for (T name : x)`."""
        return self.home.words[self.at + 1] == ":"

    @property
    def specifiers(self) -> set[str]:
        """The names right before it: `static`, `const` and `int`."""
        before = self.home.words[max(self.at - _LONGEST_TYPE, 0) : self.at]
        return set(takewhile(is_name, reversed(before)))

    @property
    def parameters(self) -> list[Expr]:
        opening = self.home.next_of(self.at, "(")
        inside = expression(self.home.tokens, opening + 1, self.home.closing(opening))
        return [] if inside.words in ([], ["void"]) else inside.items

    @property
    def first_template_parameter(self) -> str:
        words = self.home.words
        for index in range(self.at, max(self.at - _LONGEST_TYPE, 0), -1):
            if words[index] in (";", "{", "}"):
                break
            if words[index - 1] == "template":
                return words[index + 2]
        return ""

    @property
    def is_const(self) -> bool:
        """Of a member function."""
        return self.home.words[self.home.closing(self.at + 1) + 1] == "const"

    @property
    def is_virtual(self) -> bool:
        """Of a member function."""
        start, end = self.home.tokens.statement_start(self.at), self.home.next_of(self.at, ";", "{")
        return not {"virtual", "override"}.isdisjoint(self.home.words[start:end])

    @property
    def braces(self) -> Braces | None:
        """Those of a function's or a class's definition."""
        opening = self.home.body_after(self.at + 1)
        return self.home.nesting.braces(opening) if opening else None

    @property
    def body(self) -> Expr | None:
        """Those braces, with all that they hold."""
        opening = self.home.body_after(self.at + 1)
        return self.home.group(opening) if opening else None


class NamespaceStatement(NamedTuple):
    """`using namespace a::b;`, `namespace a::b {` or `namespace a = b;`."""

    at: int
    path: tuple[str, ...]
    around: Braces
    is_using: bool
    opens: bool


class Declarations:
    def __init__(self, nesting: Nesting) -> None:
        self.nesting = nesting
        self.is_balanced = nesting.is_balanced
        self.closing = nesting.closing
        self.next_of = nesting.tokens.next_of
        self.tokens = nesting.tokens
        self.words = nesting.tokens.words
        self.uses = nesting.tokens.uses
        self.of = cache(self._of)

    @cached_property
    def namespace_statements(self) -> list[NamespaceStatement]:
        found = []
        for at in self.uses["namespace"]:
            end = self.next_of(at, "{", ";", "=")
            path = tuple(filter(is_name, self.words[at + 1 : end]))
            is_using, opens = self.words[at - 1] == "using", self.words[end] == "{"
            found.append(
                NamespaceStatement(at, path, self.nesting.braces_around(at), is_using, opens)
            )
        return found

    @cached_property
    def namespaces(self) -> set[str]:
        """The names of those that the file opens."""
        return {name for each in self.namespace_statements if each.opens for name in each.path}

    @cached_property
    def template_parameters(self) -> set[str]:
        found = set()
        for at in self.tokens.indices(["typename", "class"]):
            if self.words[at + 2 : at + 3] in ([","], [">"], ["="]):
                found.add(self.words[at + 1])
        return found

    def prototypes(self, name: str) -> Iterator[Braces]:
        """Those that mention a name. The `;` of each stands in for the opening brace of a body."""
        for at in self.tokens.indices([name]):
            around, end = self.nesting.braces_around(at), self.next_of(at, ";", "{")
            if not around.function and self.words[end] == ";":
                yield Braces(self.tokens, end, around)

    def uses_between(self, name: str, first: int, stop: int) -> list[int]:
        uses = self.uses[name]
        return uses[bisect_right(uses, first) : bisect_left(uses, stop)]

    def arguments(self, name: int) -> Expr:
        """What stands between the parentheses after a name."""
        return self.group(name + 1)[1:-1]

    def value_at(self, at: int) -> Expr:
        """From a token to the end of its argument or its statement."""
        return expression(self.tokens, at, self.next_of(at, ";")).split(COMMA)[0]

    def assigned_value(self, name: int) -> Expr:
        """The `x` of `name = x;` and of `name = x, ...`."""
        return self.value_at(name + 2)

    def group(self, opening: int) -> Expr:
        """A pair of brackets, with all that they hold."""
        return expression(self.tokens, opening, self.closing(opening) + 1)

    def body_after(self, index: int) -> int | None:
        """The `{` of the body that follows, unless a `;` comes first."""
        index = self.next_of(index, "{", ";")
        while self.words[index] == "{" and self._initialises_member(index):
            index = self.next_of(self.closing(index) + 1, "{", ";")
        return index if self.words[index] == "{" else None

    def _initialises_member(self, opening: int) -> bool:
        """As the first braces in `A() : size_{0} {}` do."""
        is_member = is_name(self.words[opening - 1]) and self.words[opening - 2] in (":", ",")
        return is_member and self.words[self.closing(opening) + 1] in (",", "{")

    def _heading(self, bracket: int) -> Heading:
        if self.words[bracket] in ("(", "["):
            return Heading()
        return self.nesting.braces(bracket).heading

    def _of(self, name: str) -> list[Declaration]:
        """In the order of the text. An operator is named as in `operator==`."""
        if not self.is_balanced or not name:
            return []
        uses = self.uses.get(name, [])
        if name.startswith("operator") and not is_name(name):
            symbol = name.removeprefix("operator").rstrip("])")
            uses = [at for at in self.uses["operator"] if self.words[at + 1] == symbol]
        return list(filter(None, map(self._declaration, uses)))

    def _declaration(self, at: int) -> Declaration | None:
        """What the name at this index declares, if anything."""
        before, after = self.words[at - 1], self.words[at + 1]
        if before in _BEFORE_USE or after in (".", "->", "::"):
            return None
        around = self.nesting.around(at)
        if after in _AFTER_TYPE_NAME and (found := self._type_declaration(at, around)):
            return found
        if before in ("{", ",") and self._heading(around).body is Body.ENUM:
            enum = self._heading(around).name
            return Declaration(self, at, Role.ENUMERATOR, Type(enum), enum)
        if not (after in _AFTER_NAME or after.isupper() or self.words[at] == "operator"):
            return None
        if self.words[around] == "[":
            return self._binding(at, around)
        return self._typed_declaration(at, around)

    def _typed_declaration(self, at: int, around: int) -> Declaration | None:
        """A variable, a parameter, a function or a typedef: a name that follows a type."""
        after, is_operator = self.words[at + 1], self.words[at] == "operator"
        first = self._qualified_start(at)
        spelled = self._type_before(first, around, after)
        if spelled is None:
            return None
        kind = read_type(spelled)
        if after == "[" and not is_operator:
            kind = Type("[]", (kind,))
        if self.words[around] == "(":
            return self._parameter(at, kind, around)
        role = Role.ALIAS if "typedef" in spelled else Role.VARIABLE
        heading = self._heading(around)
        if heading.body is Body.BLOCK:
            return Declaration(self, at, role, kind, visible_until=self.closing(around))
        if role is Role.VARIABLE and (after == "(" or is_operator):
            role = Role.FUNCTION
        owner = self.words[at - 2] if first < at else heading.name
        return Declaration(self, at, role, kind, owner)

    def _qualified_start(self, at: int) -> int:
        """Where the `A::B::` starts that stands before a name."""
        while self.words[at - 1] == "::" and is_name(self.words[at - 2]):
            at -= 2
        return at

    def _type_declaration(self, at: int, around: int) -> Declaration | None:
        """`using A = B`, `template <class A>`, `struct A {` or `enum A {`."""
        words = self.words
        before, after = words[at - 1], words[at + 1]
        if before == "using" and after == "=":
            meaning = read_type(words[at + 2 : self.next_of(at, ";")])
            return Declaration(self, at, Role.ALIAS, meaning, self._heading(around).name)
        if before in ("class", "typename") and after in (",", ">", "="):
            return Declaration(self, at, Role.ALIAS, UNKNOWN)
        key = self._qualified_start(at) - 1
        # A macro such as `API` may follow the keyword.
        if words[key].isupper() and words[key - 1] in CLASS_KEYS:
            key -= 1
        if words[key] not in (*CLASS_KEYS, "enum") or after in (",", ">", "="):
            return None
        opening = self.body_after(at)
        if not opening:
            return None
        role = Role.ENUM if self._heading(opening).body is Body.ENUM else Role.CLASS
        return Declaration(self, at, role, Type(words[at]), self._heading(around).name)

    def _binding(self, at: int, bracket: int) -> Declaration | None:
        """`[a = ...]` before a lambda, or `auto [a, b] = ...`."""
        words, outer = self.words, self.nesting.around(bracket)
        lead = words[max(bracket - 3, 0) : bracket]
        if words[at + 1] == "=" and words[at - 1] in ("[", ",", "&"):
            end = self.closing(self.body_after(bracket) or bracket)
        elif "auto" not in lead or lead[-1] not in ("auto", *_DECLARATORS):
            return None
        elif words[outer] == "(":
            end = self.tokens.statement_end(outer)
        else:
            end = self.closing(outer)
        return Declaration(self, at, Role.VARIABLE, UNKNOWN, visible_until=end)

    def _parameter(self, at: int, kind: Type, opening: int) -> Declaration | None:
        """A name that is declared inside parentheses."""
        words = self.words
        opener, after = words[opening - 1], words[at + 1]
        may_be_product = words[at - 1] in ("*", "&", "&&") and after not in ("=", ":", "{")
        if opener in _CONTROL:
            if may_be_product and opener != "catch":
                return None
            end = self.tokens.statement_end(opening)
            return Declaration(self, at, Role.VARIABLE, kind, visible_until=end)
        outer = self.nesting.around(opening)
        is_macro = opener.isupper() and self._heading(outer).body is Body.BLOCK
        if may_be_product and (is_macro or self._is_initialiser(opening)):
            return None
        if body := self.body_after(opening):
            return Declaration(self, at, Role.PARAMETER, kind, visible_until=self.closing(body))
        if is_macro:
            # The macro may declare it for the rest of the block.
            return Declaration(self, at, Role.VARIABLE, UNKNOWN, visible_until=self.closing(outer))
        return None

    def _is_initialiser(self, opening: int) -> bool:
        """Whether the parenthesis is that of a member, as in `A() : size_(a * b) {}`."""
        words = self.words
        is_first = words[opening - 2] == ":" and not is_name(words[opening - 3])
        return is_name(words[opening - 1]) and (is_first or words[opening - 2] == ",")

    def _type_before(self, name: int, around: int, after: str) -> list[str] | None:
        """The words of the type that stands before a name, if that is what they are."""
        words, last = self.words, name - 1
        while words[last] in _DECLARATORS:
            last -= 1
        declarators = words[last + 1 : name]
        if words[last] == ",":
            # The `b` of `int a, b;` hides any other, though its type is not worked out.
            is_listed = words[around] == "{" or words[around - 1] == "for"
            return ["?"] if is_listed and after in ("=", ";", ",", "[") else None
        if words[last] == ")":
            return ["?"] if words[self.tokens.partners[last] - 1] == "decltype" else None
        first = self._type_start(last)
        if first is None:
            return None
        before = words[first - 1]
        is_in_block = words[around] != "(" and self._heading(around).body is Body.BLOCK
        if declarators and after != "=" and is_in_block:
            # `{a * b, c}` and `c ? d : a * b` are products.
            is_listed = after == "," and words[self.next_of(name, ";")] != ";"
            if is_listed or before in (":", ",", ")", "]", ">", ">>"):
                return None
        if before in _BEFORE_TYPE or before[:1] in ("", "#"):
            return words[first:name]
        return None

    def _type_start(self, last: int) -> int | None:
        """Where the type starts that ends at this index."""
        words, depth, first = self.words, 0, None
        for index in range(last, max(last - _LONGEST_TYPE, -1), -1):
            word = words[index]
            if word in (">", ">>") and (depth or index == last or words[index + 1] == "::"):
                depth += len(word)
            elif depth:
                if not (word in _IN_TEMPLATE or word.isalnum() or is_name(word)):
                    return None
                if word == "<":
                    depth -= 1
            elif word in _NOT_TYPES:
                return None
            elif is_name(word) or (word == "::" and index < last):
                first = index
            else:
                break
        return first
