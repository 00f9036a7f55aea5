"""Checks of whether a container holds something."""

from codemod.core import names
from codemod.cpp.facts.origins import origin
from codemod.cpp.syntax.expressions import CallExpr, Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import operands, phrases
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.phrases import named, words_of
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.templates import Template, Words, must_be

_KEY_TESTS = names("count erase contains Contains Has has exists Exists")
_FINDS = names("find lookup")


class Lookups:
    def __init__(self, site: CppSite, show: Printer) -> None:
        self._site = site
        self._show = show

    def of_test(self, test: Expr, wanted: bool) -> Diagnosis | None:
        """`m.count(k)` and `op.HasAttr(name)`."""
        call = test.call
        if not call or not call.receiver or len(call.arguments) != 1:
            return None
        if call.name == "count" and call.arguments[0].is_number:
            # A tensor has a `count(axis)` too.
            return None
        verb, *rest = words_of(call.name)
        noun = " ".join(rest) if verb == "has" else ""
        if noun or call.name in _KEY_TESTS:
            return self._presence(wanted, call.arguments[0], call.receiver, noun or "key")
        return None

    def of_getter(self, call: CallExpr) -> Diagnosis | None:
        """`scope->FindVar(name)` gave nothing."""
        verb, *noun = words_of(call.name)
        if verb not in _FINDS or len(noun) > 1 or not call.receiver or len(call.arguments) != 1:
            return None
        return self._presence(True, call.arguments[0], call.receiver, "".join(noun) or "key")

    def of_search(self, result: Expr, end: Expr, wanted: bool) -> Diagnosis | None:
        """`it != m.end()`, and `s.find(x) != npos`."""
        site, is_in_text = self._site, end.words[-1] == "npos"
        if not (is_in_text or end.is_method("end", "cend")):
            return None
        call = origin(site, result).bare.call
        if call and call.receiver and call.name in ("find", "rfind") and call.arguments:
            noun = "text" if is_in_text else "key"
            found = self._presence(wanted, call.arguments[0], call.receiver, noun)
        elif end.call and end.call.receiver:
            at_end = Template.AT_THE_END.fill(container=named(end.call.receiver))
            found = Diagnosis(must_be(named(result), at_end, not wanted))
        else:
            return None
        return found._replace(error="NotFound") if wanted else found

    def _presence(self, wanted: bool, key: Expr, holder: Expr, noun: str) -> Diagnosis:
        slots = {"subject": named(holder), "object": self._item(key, noun)}
        if wanted:
            return Diagnosis(Template.NOT_FOUND.fill(**slots))
        if noun == "text" or key.is_text:
            return Diagnosis(Template.MUST_NOT_CONTAIN.fill(**slots))
        return Diagnosis(Template.ALREADY_EXISTS.fill(**slots), error="AlreadyExists")

    def _item(self, key: Expr, noun: str) -> Words:
        """ "the key 5", "the attribute 'axis'", "a node for id", or the key's name alone."""
        name = named(key)
        if shown := self._show.key(key):
            return Template.THE_NAMED.fill(noun=noun, name=shown)
        if operands.is_literal(key):
            return Template.THE_NAMED.fill(noun=noun, name=name)
        if noun in ("key", "text"):
            return name
        return Template.FOR_KEY.fill(thing=phrases.with_article(noun), key=name)
