"""Checks of whether a container holds something."""

import re
from itertools import takewhile

from codemod.core import names
from codemod.cpp.facts.inference import inference
from codemod.cpp.facts.libraries import MAPS, SETS
from codemod.cpp.facts.origins import origin
from codemod.cpp.facts.values import is_project_class
from codemod.cpp.syntax.expressions import CallExpr, Expr
from codemod.cpp.syntax.sites import CppSite
from codemod.cpp.wording import operands, phrases, predicates
from codemod.cpp.wording.faults import Diagnosis
from codemod.cpp.wording.names import FINDS, JOINTS, words_of
from codemod.cpp.wording.phrases import named
from codemod.cpp.wording.printing import Printer
from codemod.cpp.wording.templates import Template, Words, must_be

_INSERTS = names("insert emplace try_emplace")
_KEY_TESTS = names("count erase contains Contains Has has exists Exists")
_FOUND = re.compile(r"(?:\w+_)?found(?:_\w+)?|found[A-Z]\w*|\w+Found")


class Lookups:
    def __init__(self, site: CppSite, show: Printer) -> None:
        self._site = site
        self._show = show

    def of_test(self, test: Expr, wanted: bool) -> Diagnosis | None:
        """`m.count(k)`, `op.HasAttr(name)` and `m.emplace(k, v).second`."""
        source = origin(self._site, test)
        if wanted and source.receiver and source.words[-1] == "second":
            return self._of_insertion(origin(self._site, source.receiver).call)
        if wanted and not source.call and _FOUND.fullmatch(test.flat):
            return Diagnosis(Template.NO_MATCH.fill(flag=test.flat), "NotFound")
        call = test.call
        if not call:
            return None
        if not call.receiver and call.name.startswith("Contains") and len(call.arguments) == 2:
            return self._presence(wanted, call.arguments[1], call.arguments[0], "key")
        if call.name == "count" and not self._may_be_table(call):
            return None
        noun = predicates.possession(call.name)
        if call.receiver and len(call.arguments) == 1 and (noun or call.name in _KEY_TESTS):
            return self._presence(wanted, call.arguments[0], call.receiver, noun or "key")
        return None

    def of_getter(self, call: CallExpr) -> Diagnosis | None:
        """`scope->FindVar(name)` gave nothing."""
        verb, *rest = words_of(call.name)
        if verb not in FINDS or not call.receiver or len(call.arguments) != 1:
            return None
        noun = takewhile(lambda word: word not in JOINTS, rest)
        words = [word for word in noun if word not in ("mutable", "ptr", "up")]
        return self._presence(True, call.arguments[0], call.receiver, " ".join(words) or "key")

    def counts_one_key(self, count: Expr) -> bool:
        """Whether it is `m.count(k)` or `m.erase(k)`, which is at most 1 unless `m` is multi."""
        call = count.call
        if not call or call.name not in ("count", "erase"):
            return False
        return "multi" not in self._holder_type(call).lower()

    def _may_be_table(self, count: CallExpr) -> bool:
        """A tensor has a `count(axis)` too."""
        kind = self._holder_type(count)
        if kind in SETS or kind in MAPS:
            return True
        is_own = count.receiver is not None and is_project_class(self._site, count.receiver)
        return not is_own and not any(key.is_number for key in count.arguments)

    def _holder_type(self, call: CallExpr) -> str:
        if self._site.place.macro or not call.receiver:
            return ""
        return inference(self._site.file).owner(call.callee).name

    def _of_insertion(self, call: CallExpr | None) -> Diagnosis | None:
        if not (call and call.receiver and call.name in _INSERTS and call.arguments):
            return None
        key = call.arguments[0]
        if key.words[0] == "{" and key[1:-1].items:
            key = key[1:-1].items[0]
        elif key.call and key.call.name in ("make_pair", "pair") and key.call.arguments:
            key = key.call.arguments[0]
        return self._presence(False, key, call.receiver, "key")

    def of_search(self, result: Expr, end: Expr, wanted: bool) -> Diagnosis | None:
        """`it != m.end()`, and `s.find(x) != npos`."""
        site, is_in_text = self._site, end.words[-1] == "npos"
        if not (is_in_text or end.is_method("end", "cend")):
            return None
        call = origin(site, result).bare.call
        if call and call.receiver and call.name in ("find", "rfind") and call.arguments:
            noun = "text" if is_in_text else "key"
            return self._presence(wanted, call.arguments[0], call.receiver, noun)
        if not (end.call and end.call.receiver):
            return None
        if call and call.name == "find" and len(call.arguments) == 3:
            return self._presence(wanted, call.arguments[2], end.call.receiver, "value")
        container = named(site, end.call.receiver)
        if call and call.name in ("begin", "cbegin"):
            return Diagnosis(must_be(container, "empty", not wanted))
        if wanted:
            fault = Template.NOT_FOUND.fill(subject=container, object="a matching element")
            return Diagnosis(fault, "NotFound")
        return Diagnosis(
            must_be(named(site, result), Template.AT_THE_END.fill(container=container))
        )

    def _presence(self, wanted: bool, key: Expr, holder: Expr, noun: str) -> Diagnosis:
        slots = {"subject": named(self._site, holder), "object": self._item(key, noun)}
        if wanted:
            return Diagnosis(Template.NOT_FOUND.fill(**slots), "NotFound")
        if noun == "text" or key.is_text:
            return Diagnosis(Template.MUST_NOT_CONTAIN.fill(**slots))
        return Diagnosis(Template.ALREADY_EXISTS.fill(**slots), "AlreadyExists")

    def _item(self, key: Expr, noun: str) -> Words:
        """ "the key 5", "the attribute 'axis'", "a node for id", or the key's name alone."""
        if shown := self._show.key(key):
            return phrases.introduced(noun, shown)
        name = named(self._site, key)
        if operands.is_literal(key) or operands.enumerator(key):
            return phrases.introduced(noun, name)
        if noun in ("key", "value", "text"):
            return name
        return Template.FOR_KEY.fill(thing=phrases.with_article(noun), key=name)
