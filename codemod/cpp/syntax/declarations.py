"""The declarations of a name in one file. Only the names that are asked for are looked at."""

from bisect import bisect_left, bisect_right
from enum import Enum, auto
from typing import NamedTuple

from codemod.core import names
from codemod.core.lazy import lazy
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.nesting import CLASS_KEYS, CONTROL, Body, Nesting
from codemod.cpp.syntax.tokens import CLOSING, OPENING, Tokens, is_name
from codemod.cpp.syntax.types import QUALIFIERS, SPECIFIERS, UNKNOWN, Type, read_type

_MARKS = QUALIFIERS | {"*", "&", "&&", "..."}
_AFTER_NAME = names("= ; , ) : { ( [ ] >")
_BEFORE_USE = names(". -> ( = == != < << + - / ! ? ; return")
_AFTER_TYPE_NAME = names("= , > { : final <")
_NOT_TYPES = names(
    "return else do case delete throw new goto not and or sizeof co_return co_await co_yield "
    "namespace using operator public private protected"
)
_IN_TEMPLATE = names(":: , * & && ( ) [ ] ... + -")
# In tokens. They keep the time linear.
_LONGEST_TYPE = 80
_LONGEST_STATEMENT = 300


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
    def initial_value(self) -> Expr | None:
        """The `x` of `T name = x`, or the range of `for (T name : x)`."""
        if self.home.words[self.at + 1] not in ("=", ":"):
            return None
        stop = self.home.next_of(self.at + 2, ";")
        value = Expr(self.home.tokens, self.at + 2, stop).split(0)[0]
        return value if value.words else None

    @property
    def parameters(self) -> list[Expr]:
        inside = Expr(self.home.tokens, self.at + 2, self.home.closing(self.at + 1))
        return inside.items if inside.words not in ([], ["void"]) else []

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
        return self.home.words[self.home.closing(self.at + 1) + 1] == "const"

    @property
    def body(self) -> Expr | None:
        """Of a function or a class, with its braces."""
        opening = self.home.body_after(self.at + 1)
        return Expr(self.home.tokens, opening, self.home.closing(opening) + 1) if opening else None


class Declarations(Nesting):
    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens)
        self.words = tokens.words
        self.uses = tokens.uses
        self._found: dict[str, list[Declaration]] = {}

    @lazy
    def namespaces(self) -> set[str]:
        heads = (self.words[at : self.next_of(at, "{", ";") + 1] for at in self.uses["namespace"])
        return {word for head in heads if head[-1] == "{" for word in head}

    @lazy
    def template_parameters(self) -> set[str]:
        words, keys = self.words, self.uses["typename"] + self.uses["class"]
        return {words[at + 1] for at in keys if words[at + 2 : at + 3] in ([","], [">"], ["="])}

    def of(self, name: str) -> list[Declaration]:
        """In the order of the text. An operator is named as in `operator==`."""
        if name not in self._found:
            uses = self.uses.get(name, []) if self.is_balanced else []
            if self.is_balanced and name.startswith("operator") and not is_name(name):
                symbol = name.removeprefix("operator").rstrip("])")
                uses = [at for at in self.uses["operator"] if self.words[at + 1] == symbol]
            self._found[name] = [found for at in uses if (found := self._declaration(at))]
        return self._found[name]

    def forget(self) -> None:
        self._found.clear()

    def uses_between(self, name: str, first: int, stop: int) -> range:
        """Places in `uses[name]`."""
        return range(bisect_right(self.uses[name], first), bisect_left(self.uses[name], stop))

    def next_of(self, index: int, *wanted: str) -> int:
        """The next of these words outside brackets, or where the enclosing brackets end."""
        words = self.words
        for _ in range(_LONGEST_STATEMENT):
            if (word := words[index]) in wanted or word in OPENING or not word:
                break
            index = min(self.closing(index) + 1, len(words) - 1) if word in CLOSING else index + 1
        return index

    def body_after(self, index: int) -> int | None:
        index = self.next_of(index, "{", ";")
        # Braces before a comma or a brace initialise a member.
        while self.words[index] == "{" and self._initialises(index):
            index = self.next_of(self.closing(index) + 1, "{", ";")
        return index if self.words[index] == "{" else None

    def _initialises(self, opening: int) -> bool:
        is_member = is_name(self.words[opening - 1]) and self.words[opening - 2] in (":", ",")
        return is_member and self.words[self.closing(opening) + 1] in (",", "{")

    def _declaration(self, at: int) -> Declaration | None:
        words = self.words
        before, after = words[at - 1], words[at + 1]
        if before in _BEFORE_USE or after in (".", "->", "::"):
            return None
        if after in _AFTER_TYPE_NAME and (found := self._type_declaration(at)):
            return found
        around = self.around(at)
        if before in ("{", ",") and self.braces(around).body is Body.ENUM:
            enum = self.braces(around).name
            return Declaration(self, at, Role.ENUMERATOR, Type(enum), enum)
        if not (after in _AFTER_NAME or after.isupper() or words[at] == "operator"):
            return None
        if words[around] == "[":
            return self._binding(at, around)
        first = self._unqualified(at)
        if (spelled := self._type_before(first, around, after)) is None:
            return None
        kind = read_type(spelled)
        if after == "[" and words[at] != "operator":
            kind = Type("[]", (kind,))
        if words[around] == "(":
            return self._parameter(at, kind, around)
        braces = self.braces(around)
        is_local = braces.body is Body.BLOCK
        role = Role.VARIABLE
        if "typedef" in spelled:
            role = Role.ALIAS
        elif (after == "(" or words[at] == "operator") and not is_local:
            role = Role.FUNCTION
        if is_local:
            return Declaration(self, at, role, kind, "", self.closing(around))
        return Declaration(self, at, role, kind, words[at - 2] if first < at else braces.name)

    def _unqualified(self, at: int) -> int:
        """Where the `A::B::` starts that stands before a name."""
        while self.words[at - 1] == "::" and is_name(self.words[at - 2]):
            at -= 2
        return at

    def _type_declaration(self, at: int) -> Declaration | None:
        words = self.words
        before, after = words[at - 1], words[at + 1]
        if before == "using" and after == "=":
            meaning = read_type(words[at + 2 : self.next_of(at, ";")])
            owner = self.braces(self.around(at)).name
            return Declaration(self, at, Role.ALIAS, meaning, owner)
        if before in ("class", "typename") and after in (",", ">", "="):
            return Declaration(self, at, Role.ALIAS, UNKNOWN)
        first = self._unqualified(at)
        before = words[first - 1]
        is_keyed = before in CLASS_KEYS or before == "enum"
        is_exported = before.isupper() and words[first - 2] in CLASS_KEYS
        is_defined = (is_keyed or is_exported) and after in ("{", ":", "final", "<")
        if is_defined and (opening := self.body_after(at)):
            role = Role.ENUM if self.braces(opening).body is Body.ENUM else Role.CLASS
            return Declaration(self, at, role, Type(words[at]), self.braces(self.around(at)).name)
        return None

    def _binding(self, at: int, bracket: int) -> Declaration | None:
        """`auto [a, b] = ...`, or `[a = ...]` before a lambda."""
        words, outer = self.words, self.around(bracket)
        if words[at + 1] == "=" and words[at - 1] in ("[", ",", "&"):
            body = self.body_after(bracket)
            return Declaration(self, at, Role.VARIABLE, UNKNOWN, "", self.closing(body or bracket))
        if "auto" not in words[max(bracket - 3, 0) : bracket] or words[bracket - 1] not in (
            "auto",
            *_MARKS,
        ):
            return None
        end = self._statement_end(outer) if words[outer] == "(" else self.closing(outer)
        return Declaration(self, at, Role.VARIABLE, UNKNOWN, "", end)

    def _parameter(self, at: int, kind: Type, opening: int) -> Declaration | None:
        words = self.words
        opener, after = words[opening - 1], words[at + 1]
        may_be_product = words[at - 1] in ("*", "&", "&&") and after not in ("=", ":", "{")
        if opener in CONTROL:
            if may_be_product and opener != "catch":
                return None
            return Declaration(self, at, Role.VARIABLE, kind, "", self._statement_end(opening))
        is_initialiser = is_name(opener) and (
            words[opening - 2] == ","
            or (words[opening - 2] == ":" and not is_name(words[opening - 3]))
        )
        outer = self.around(opening)
        is_macro = opener.isupper() and self.braces(outer).body is Body.BLOCK
        if may_be_product and (is_initialiser or is_macro):
            return None
        if body := self.body_after(opening):
            return Declaration(self, at, Role.PARAMETER, kind, "", self.closing(body))
        if is_macro:
            # The macro may declare it for the rest of the block.
            return Declaration(self, at, Role.VARIABLE, UNKNOWN, "", self.closing(outer))
        return None

    def _statement_end(self, index: int) -> int:
        while True:
            index = self.next_of(index, "{", ";")
            index = self.closing(index) if self.words[index] == "{" else index
            if self.words[index + 1 : index + 2] != ["else"]:
                return index
            index += 1

    def _type_before(self, name: int, around: int, after: str) -> list[str] | None:
        """The words of the type that stands before a name, if that is what they are."""
        words, last = self.words, name - 1
        while words[last] in _MARKS:
            last -= 1
        marks = words[last + 1 : name]
        if words[last] == ",":
            if words[around] == "(" and words[around - 1] != "for":
                return None
            shared = self._shared_type(last, around)
            return None if shared is None else shared + marks
        if words[last] == ")":
            return ["?"] if words[self.tokens.partners[last] - 1] == "decltype" else None
        if (first := self._type_start(last)) is None:
            return None
        before = words[first - 1]
        is_in_block = words[around] != "(" and self.braces(around).body is Body.BLOCK
        if marks and after != "=" and is_in_block:
            # `{a * b, c}` and `c ? d : a * b` are products.
            is_listed = after == "," and words[self.next_of(name, ";")] != ";"
            if is_listed or before in (":", ",", ")", "]", ">", ">>"):
                return None
        is_boundary = before in ("", ";", "{", "}", "(", ",", ":", ">", ">>", ")", "]", '"C"')
        return words[first:name] if is_boundary or before[0] == "#" else None

    def _type_start(self, last: int) -> int | None:
        words, depth, first = self.words, 0, None
        for index in range(last, max(last - _LONGEST_TYPE, -1), -1):
            word = words[index]
            if word in (">", ">>") and (depth or index == last or words[index + 1] == "::"):
                depth += len(word)
            elif depth:
                depth -= word == "<"
                if not (word == "<" or word in _IN_TEMPLATE or word.isalnum() or is_name(word)):
                    return None
            elif word in _NOT_TYPES:
                return None
            elif is_name(word) or (word == "::" and index < last):
                first = index
            else:
                break
        return first

    def _shared_type(self, comma: int, around: int) -> list[str] | None:
        """The `int` of `int a = 1, b`."""
        words, first = self.words, comma
        for _ in range(_LONGEST_TYPE):
            word = words[first - 1]
            is_block = word == "}" and words[first] not in (",", "(", ".")
            if first - 1 == around or word == ";" or is_block or word[:1] == "#":
                break
            if word == ":" and words[first - 2] in ("public", "private", "protected"):
                break
            first = self.tokens.partners[first - 1] if word in OPENING else first - 1
        else:
            return None
        name, depth = first - 1, 0
        while name + 1 < comma and (depth > 0 or words[name + 1] not in _AFTER_NAME):
            name += 1
            depth += {"<": 1, ">": -1, ">>": -2}.get(words[name], 0)
        spelled = words[first:name]
        while spelled and spelled[-1] in _MARKS:
            del spelled[-1]
        is_typed = any(is_name(word) and word not in SPECIFIERS for word in spelled)
        if (
            not is_typed
            or not is_name(words[name])
            or self._type_start(first + len(spelled) - 1) != first
        ):
            return None
        # The comma may stand between a template's arguments.
        return ["?"] if words[name:comma].count("<") > words[name:comma].count(">") else spelled
