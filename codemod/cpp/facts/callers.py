"""Follow calls from a barrier, to find all the code that runs behind it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from codemod.cpp.facts.barriers import Barrier
from codemod.cpp.facts.inference import Inference
from codemod.cpp.facts.lookup import TYPE_ROLES
from codemod.cpp.facts.project import Project, ProjectFile, Unit, definition_of
from codemod.cpp.syntax.declarations import Declaration, Role
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.tokens import is_name


class Callee(NamedTuple):
    name: str
    # Its class. Empty for a free function, and None if it is not known.
    owner: str | None
    is_virtual: bool = False
    # The receiver's class is not known, and others have a method of this name too.
    is_guess: bool = False


class CallWalk:
    def __init__(self, project: Project) -> None:
        self._project = project
        # By the text of a file: its code that runs behind a barrier.
        self.behind: dict[str, list[Barrier]] = defaultdict(list)
        # The same for the macros that such code uses, by their names.
        self.macros: dict[str, list[Barrier]] = defaultdict(list)
        self.types = cache(self._types)
        self._definers = cache(self._files_that_may_define)
        self._reach_at: dict[object, int] = {}

    def follow(self, types: Inference, barriers: Iterable[Barrier]) -> None:
        """From barriers in the file whose types these are."""
        pending = [(types, barrier) for barrier in barriers]
        while pending:
            types, barrier = pending.pop()
            if self._note(barrier):
                pending += self._steps(types, barrier)

    def _note(self, barrier: Barrier) -> bool:
        """False if this code has been followed as far already."""
        code = barrier.code
        key = (code.tokens.text, code.first, len(code.words), barrier.reason, barrier.words)
        if not code.words or self._reach_at.get(key, -1) >= barrier.reach:
            return False
        self._reach_at[key] = barrier.reach
        self.behind[code.tokens.text].append(barrier)
        for name in self._project.macros.keys() & code.words:
            self.macros[name].append(barrier)
        return True

    def _steps(self, types: Inference, barrier: Barrier) -> Iterator[tuple[Inference, Barrier]]:
        for used in dict.fromkeys(_used(types, barrier.code)):
            if isinstance(used, Expr):
                yield types, barrier._replace(code=used)
                continue
            bodies = _bodies(types, used)
            yield from ((types, barrier._replace(code=body)) for body in bodies)
            # The last step into another file is taken only where the callee is certain.
            may_leave_file = barrier.reach > 1 or (barrier.reach == 1 and not used.is_guess)
            if may_leave_file and used.owner is not None and (used.is_virtual or not bodies):
                for other in map(self.types, self._definers(used)):
                    for body in _bodies(other, used):
                        yield other, barrier._replace(code=body, reach=barrier.reach - 1)

    def _types(self, file: ProjectFile) -> Inference:
        return Inference(file.parsed, Unit(self._project, file))

    def _files_that_may_define(self, callee: Callee) -> list[ProjectFile]:
        definition = definition_of(callee.name)
        sign = callee.name if callee.is_virtual or not callee.owner else callee.owner
        files = self._project.near_checks
        return [file for file in files if sign in file.text and definition.search(file.text)]


def _used(types: Inference, code: Expr) -> Iterator[Callee | Expr]:
    """The functions that code calls or hands on, and the lambdas that it names."""
    for each in code.calls:
        if not each.call:
            continue
        found = types.declarations(each)
        yield from _meant(types, found)
        receiver = each.call.receiver
        if not found and (not receiver or receiver.is_one_of("this")):
            # A constructor, or a member whose class is not in sight.
            yield Callee(each.call.name, None)
    for name in handed_on(code):
        yield from _meant(types, types.declarations(name))
    for word in _constructed(code):
        if any(d.role is Role.CLASS for d in types.lookup.types(word)):
            yield from (Callee(word, word), Callee("operator", word))


def handed_on(code: Expr) -> Iterator[Expr]:
    """The names that are whole arguments: `Work` and `A::Run` in `f(Work, &A::Run)`."""
    words = ["(", *code.words, ")"]
    for last in range(1, len(words) - 1):
        if is_name(words[last]) and words[last + 1] in (",", ")"):
            first = last
            while words[first - 1] == "::" and is_name(words[first - 2]):
                first -= 2
            if words[first - 1] in ("(", ",", "&"):
                yield code[first - 1 : last]


def _constructed(code: Expr) -> Iterator[str]:
    """The words that may name a class of which it makes an object."""
    for word, following in zip(code.words, [*code.words[1:], ">"], strict=True):
        if is_name(word) and (following in ("(", "{", "<", ">") or is_name(following)):
            yield word


def _meant(types: Inference, found: list[Declaration]) -> Iterator[Callee | Expr]:
    is_guess = len({each.owner for each in found}) > 1
    for each in found:
        if each.role is Role.FUNCTION:
            is_member = bool(types.lookup.types(each.owner))
            yield Callee(each.name, each.owner if is_member else "", each.is_virtual, is_guess)
        elif each.role not in TYPE_ROLES:
            value = each.initial_value if each.home is types.lookup.own else None
            if value and (value.words[0] == "[" or "bind" in value.words or len(value.words) == 1):
                yield value
            elif types.lookup.members(each.type.name, "operator()"):
                yield Callee("operator", each.type.name)


def _bodies(types: Inference, callee: Callee) -> list[Expr]:
    """Its definitions in one file, each from its parameters on."""
    found = []
    for at, body in types.file.functions_named(callee.name):
        if _belongs_to(types, body.owner, callee):
            end = types.file.nesting.closing(body.opening)
            found.append(expression(types.file.tokens, at + 1, end + 1))
    return found


def _belongs_to(types: Inference, owner: str, callee: Callee) -> bool:
    if callee.owner is None or owner == callee.owner:
        return True
    if callee.owner:
        return callee.is_virtual and callee.owner in types.lookup.ancestors(owner)
    # What qualifies the name of a free function is a namespace.
    return owner.islower() and not types.lookup.types(owner)
