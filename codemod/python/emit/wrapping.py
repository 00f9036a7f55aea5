"""Join an expression's lines, and break them again where black and ruff would."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from keyword import iskeyword

from codemod.core import NEWLINE, display_width
from codemod.python.syntax.lexical import COMMENT, STRING

_TOKEN = re.compile(
    rf"(?P<gap>(?>(?:\s|\\[\r\n])*))(?P<text>[A-Za-z]{{0,2}}(?:{STRING})|{COMMENT}"
    r"|\.?\d[\w.]*(?:(?<=[eE])[-+]\d+j?)?|\w+|\*\*|//|<<|>>|[<>=!:]=|\.\.\.|\S)"
)
# From the loosest binding to the tightest: a line breaks before those of the first that it has.
_OPERATORS = (
    {"if", "else"},
    {"or"},
    {"and"},
    {"==", "!=", "<", ">", "<=", ">=", "in", "is"},
    {"|"},
    {"^"},
    {"&"},
    {"<<", ">>"},
    {"+", "-"},
    {"*", "/", "//", "%", "@"},
)


@dataclass
class _Item:
    """A token, or a pair of brackets with what is between them."""

    gap: str
    text: str
    inside: list["_Item"] = field(default_factory=list)
    closing: str = ""
    # Brackets that call or subscript, as opposed to those of a literal.
    is_trailer: bool = False

    @property
    def flat(self) -> str:
        return self.text + _flat(self.inside) + self.closing

    @property
    def ends_value(self) -> bool:
        return bool(self.closing) or (
            (self.text[-1].isalnum() or self.text[-1] in "_'\"" or self.text[0].isdigit())
            and (not iskeyword(self.text) or self.text in ("None", "True", "False"))
        )

    @property
    def must_break(self) -> bool:
        """A trailing comma asks for a line an item, unless it only makes a tuple of one."""
        if self.inside and self.inside[-1].text == ",":
            is_single = sum(item.text == "," for item in self.inside) == 1
            if not (is_single and self.text == ("[" if self.is_trailer else "(")):
                return True
        return any(item.must_break for item in self.inside)


def joined(code: str) -> str | None:
    """The expression on one line; None if a comment, a string or a trailing comma forbids it."""
    if not NEWLINE.search(code) and not re.search(r",\s*[)\]}]", code):
        return code
    items = _parse(code)
    return None if items is None or any(item.must_break for item in items) else _flat(items)


def wrapped(code: str, indent: str, unit: str, width: int) -> list[str] | None:
    """The lines of an argument that a comma follows; None if its lines must stay as they are."""
    items = _parse(code)
    return (items and _Wrapper(unit, width).lines(items, indent, ",")) or None


def shifted(code: str, old_indent: str, new_indent: str) -> str:
    """The expression with its own lines, moved sideways. Strings keep every character."""

    def move(found: re.Match[str]) -> str:
        if found["indent"] is None:
            return found.group()
        deeper = found["indent"][len(old_indent) :]
        return f"{found['newline']}{new_indent}{deeper}"

    return re.sub(
        rf"{STRING}|{COMMENT}|(?P<newline>\r\n|\r|\n)(?P<indent>[ \t]*+)(?![\r\n])", move, code
    )


def _parse(code: str) -> list[_Item] | None:
    stack = [_Item("", "")]
    for token in _TOKEN.finditer(code):
        gap, text, siblings = token["gap"], token["text"], stack[-1].inside
        if text.startswith("#") or NEWLINE.search(text):
            return None
        if NEWLINE.search(gap):
            gap = "" if text in ".," else " "
        if text in ")]}":
            if len(stack) == 1:
                return None
            stack.pop().closing = text
            continue
        siblings.append(item := _Item(gap, text))
        if text in "([{":
            item.is_trailer = len(siblings) > 1 and siblings[-2].ends_value
            stack.append(item)
    return stack[0].inside if len(stack) == 1 else None


def _flat(items: list[_Item]) -> str:
    return "".join((item.gap if index else "") + item.flat for index, item in enumerate(items))


class _Wrapper:
    def __init__(self, unit: str, width: int) -> None:
        self._unit = unit
        self._width = width

    def lines(self, items: list[_Item], indent: str, tail: str = "") -> list[str]:
        line = indent + _flat(items) + tail
        if self._fits(line) and not any(item.must_break for item in items):
            return [line]
        if not (cuts := _cuts(items)):
            return self._open_brackets(items, indent, tail)
        return [
            line
            for start, end in pairwise([0, *cuts, len(items)])
            for line in self._piece(items[start:end], indent, tail if end == len(items) else "")
        ]

    def _piece(self, items: list[_Item], indent: str, tail: str) -> list[str]:
        # A piece that starts at a dot is one link of a chain, and must not be cut there again.
        return (self._open_brackets if items[0].text == "." else self.lines)(items, indent, tail)

    def _open_brackets(self, items: list[_Item], indent: str, tail: str) -> list[str]:
        """Each pair stays closed if the line fits up to the next place where it could break."""
        lines = [indent]
        for index, item in enumerate(items):
            lines[-1] += item.gap if index else ""
            if item.inside and (
                item.must_break
                or not self._fits(lines[-1] + item.flat + _reach(items[index + 1 :], tail))
            ):
                lines[-1] += item.text
                lines += [*self._body(item, indent + self._unit), indent + item.closing]
            else:
                lines[-1] += item.flat
        lines[-1] += tail
        return lines

    def _body(self, brackets: _Item, indent: str) -> list[str]:
        items = brackets.inside
        texts = [item.text for item in items]
        if "," not in texts or "for" in texts:
            return self.lines(items, indent)
        line = indent + _flat(items)
        if brackets.is_trailer and self._fits(line) and not brackets.must_break:
            return [line]
        commas = [index for index, text in enumerate(texts) if text == ","]
        pieces = (items[start + 1 : end] for start, end in pairwise([-1, *commas, len(items)]))
        return [line for piece in pieces if piece for line in self.lines(piece, indent, ",")]

    def _fits(self, line: str) -> bool:
        return display_width(line) <= self._width


def _reach(items: list[_Item], tail: str) -> str:
    text = ""
    for item in items:
        if item.inside:
            return text + item.gap + item.text
        text += item.gap + item.flat
    return text + tail


def _cuts(items: list[_Item]) -> list[int]:
    """The indices of the items that start a new line."""
    after_value = [i for i in range(1, len(items)) if items[i - 1].ends_value]
    if loops := [i for i in after_value if items[i].text == "for"]:
        return [i for i in after_value if i >= loops[0] and items[i].text in ("for", "if")]
    operators = () if items[0].text == "for" else _OPERATORS
    for group in operators:
        if cuts := [i for i in after_value if items[i].text in group]:
            return cuts
    if cuts := [i for i in after_value if all(x.text[-1] in "'\"" for x in items[i - 1 : i + 1])]:
        return cuts
    links = [i for i in after_value if items[i].text == "." and items[i - 1].closing]
    return links if len(links) > 1 else []
