"""The functions and named lambdas that lead to some code, and whether a name means one of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codemod.cpp.facts.zones import View
from codemod.cpp.syntax import calls
from codemod.cpp.syntax.braces import Body, Braces
from codemod.cpp.syntax.declarations import Role
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.types import Type


class Routine(NamedTuple):
    home: View
    # What its callers write. For a constructor or an `operator()`, the name of the class.
    name: str
    body: Braces

    @property
    def code(self) -> Expr:
        return calls.code_of(self.home.own, self.body)

    @property
    def is_lambda(self) -> bool:
        return self.body.function is not self.body

    @property
    def owner(self) -> str:
        """Its class, if it has one."""
        owner, parent = self.body.owner, self.body.parent
        is_in_class = parent is not None and parent.heading.body is Body.CLASS
        if is_in_class or not owner.islower() or self.home.types.lookup.types(owner):
            return owner
        return ""

    @property
    def is_shared(self) -> bool:
        """Whether other files can call it."""
        if self.is_lambda or self.name == "main":
            return False
        is_static = "static" in self.body.lead and not self.owner
        is_hidden = any(each.lead[-1:] == ["namespace"] for each in self.body.outwards())
        return self.home.unit.file.is_header or not (is_static or is_hidden)

    @property
    def has_unseen_calls(self) -> bool:
        """An operator, a constructor or an override runs where its name is not written."""
        name, lookup = self.body.heading.name, self.home.types.lookup
        if self.is_lambda:
            return False
        is_special = name.startswith("operator") or name == self.body.owner
        classes = lookup.ancestors(self.owner) if self.owner else []
        is_virtual = any(d.is_virtual for each in classes for d in lookup.members(each, name))
        return is_special or is_virtual or "override" in self.body.lead


# By the names through which they are called.
Routines = dict[str, list[Routine]]


def routines_around(view: View, at: int) -> Iterator[Routine]:
    own = view.own
    braces = own.nesting.braces_around(at)
    for each in braces.outwards():
        if name := calls.name_of_lambda(own, each):
            yield Routine(view, name, each)
    function = braces.function or calls.constructor_around(own, at)
    if function and function.heading.name:
        is_functor = function.heading.name == "operator()"
        yield Routine(view, function.owner if is_functor else function.heading.name, function)


def leading_to(view: View, places: Iterable[int]) -> Routines:
    """Those that hold the places, and those that mention one of these, and so on.

    Each stands under its name, and under those of the file's macros that mention it.
    """
    found: Routines = defaultdict(list)
    macros = view.file.macros_by_word
    seen, visited = set(), set()
    pending = list(places)
    while pending:
        at = pending.pop()
        block = view.file.nesting.braces_around(at)
        # Outside a function, it may be among the initialisers of a constructor.
        if block in visited and block.function:
            continue
        visited.add(block)
        for routine in routines_around(view, at):
            if routine in seen:
                continue
            seen.add(routine)
            for name in [routine.name, *macros.get(routine.name, ())]:
                if name not in found:
                    pending += view.file.tokens.indices([name])
                found[name].append(routine)
    return found


def may_mean(view: View, at: int, routine: Routine) -> bool:
    """Whether the name at this token may call the routine, or hand it on."""
    own, name = view.own, routine.name
    if own.words[at] != name:
        # A macro that mentions it.
        return True
    if routine.is_lambda:
        return any(d.at < routine.body.opening for d in view.types.lookup.unqualified(name, at))
    path = calls.path_to(own, at)
    if name == routine.body.owner:
        return calls.may_construct(own, at) and _may_be_its_class(view, path, routine)
    if path.receiver:
        return calls.arguments_after(own, at) is not None and _may_be_method(view, path, routine)
    if scope := path.scope:
        return scope in routine.body.namespace or _is_related(view, scope, routine)
    if calls.is_declared(own, at):
        # In a block of `extern "C"`, that concerns its definition too.
        return not routine.owner and not own.nesting.braces_around(at).function
    return _may_be_unqualified(view, at, routine)


def _may_be_its_class(view: View, path: Expr, routine: Routine) -> bool:
    """False where each class that the name may mean is in sight, and in another namespace."""
    found = view.types.definitions(Type(routine.name, qualifier=path.scope))
    for each in found:
        if each.role is Role.ALIAS or set(routine.body.namespace) <= set(each.namespace):
            return True
    return not found and path.scope != "std"


def _may_be_method(view: View, path: Expr, routine: Routine) -> bool:
    if not routine.owner:
        return False
    if owner := view.types.owner(path).name:
        return _is_related(view, owner, routine)
    if view is routine.home:
        return True
    # The object's type is not known, so only a name that no other class in sight has will do.
    owners = {each.owner for each in view.types.declarations(path)}
    return bool(owners) and all(_is_related(view, owner, routine) for owner in owners)


def _may_be_unqualified(view: View, at: int, routine: Routine) -> bool:
    if view.types.lookup.local(routine.name, at):
        return False
    function = view.own.nesting.braces_around(at).function
    return not routine.owner or _is_related(view, function.owner if function else "", routine)


def _is_related(view: View, owner: str, routine: Routine) -> bool:
    """Whether this class has the method, or is a base through which it may be called."""
    if not owner or not routine.owner:
        return False
    lookup = view.types.lookup
    members = lookup.members(owner, routine.name)
    if owner == routine.owner or any(each.owner == routine.owner for each in members):
        return True
    is_virtual = not members or any(each.is_virtual for each in members)
    return is_virtual and owner in routine.home.types.lookup.ancestors(routine.owner)
