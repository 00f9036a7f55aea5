"""Functions and classes that run a callable behind a barrier, as a thread pool does.

If `Pool` wraps its tasks in `std::packaged_task`, then the `Work` of `pool.Add(Work)` is a barrier.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemod.core import Reason
from codemod.cpp.facts.barriers import FAR, FUTURE, Barrier, unawaited_arguments
from codemod.cpp.facts.callers import handed_on
from codemod.cpp.facts.inference import Inference
from codemod.cpp.facts.project import Project, ProjectFile, Unit
from codemod.cpp.syntax.braces import Body
from codemod.cpp.syntax.declarations import Declaration, Role
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.tokens import is_name

# In the type or the name of what can be called.
_CALLABLE = re.compile(r"(?i)func|fn|callback|callable|closure|task|job|work|handler|runnable|^f$")


class Runner(NamedTuple):
    """A function to which callables are given."""

    name: str
    # Its class, if any.
    owner: str
    reason: Reason
    reach: int


def runners_of_futures(types: Inference) -> Iterator[Runner]:
    """What holds a `packaged_task`, and does not fetch its result itself."""
    own = types.lookup.own
    for at in own.tokens.indices(["packaged_task"]):
        function = own.nesting.braces_around(at).function
        code = " ".join(own.group(function.opening).words) if function else ""
        if not re.search(r"(?i)(?:future|result)\w* (?:\[ \w+ \] )?\. get \( \)", code):
            yield from _runners_around(types, at, FUTURE, FAR)


def runners_of(types: Inference, barrier: Barrier) -> Iterator[Runner]:
    """What holds the barrier, if the code behind that comes from its callers."""
    if _runs_unknown_code(types, barrier.code):
        yield from _runners_around(types, barrier.code.first, barrier.reason, barrier.reach)


def may_call(project: Project, runner: Runner) -> Iterator[ProjectFile]:
    call = re.compile(rf"{runner.name}\b[^;()]*[({{]")
    for file in project.mentioning(runner.name):
        if call.search(file.text):
            files = Unit(project, file).files
            if not runner.owner or any(runner.owner in each.text for each in files):
                yield file


def given_to(types: Inference, runner: Runner) -> Iterator[Barrier]:
    """The callables that a file passes to the runner."""
    own = types.lookup.own
    for at in own.tokens.indices([runner.name]):
        if _is_other_class(types, at, runner):
            continue
        for argument in unawaited_arguments(own, at, runner.reason is FUTURE):
            if _is_callable_argument(types, argument):
                yield Barrier(argument, runner.reason, runner.reach)


def _is_other_class(types: Inference, at: int, runner: Runner) -> bool:
    words = types.file.tokens.words
    if words[at - 1] not in (".", "->"):
        return False
    first = at - 2
    while words[first - 1] in (".", "->") and is_name(words[first]):
        first -= 2
    if not runner.owner or not is_name(words[first]):
        return not runner.owner
    owner = types.owner(expression(types.file.tokens, first, at + 1)).name
    related = {owner, *types.lookup.ancestors(owner)}
    if not owner or runner.owner in related:
        return False
    # The call may go through an interface that the runner implements.
    return not any(d.is_virtual for d in types.lookup.members(owner, runner.name))


def _is_callable_argument(types: Inference, argument: Expr) -> bool:
    """Unlike the `Size()` of `pool.Add(Work, Size())`, which the caller computes."""
    call = argument.call
    return not call or bool(re.search(r"^[A-Z]|bind|Bind|move|forward|ref", call.name))


def _runs_unknown_code(types: Inference, code: Expr) -> bool:
    """Whether it calls or hands on a callable that it was given."""
    if re.search(r"\( \* \w+ \) \(|\( \) \(|\w \[ \w+ \] \(", " ".join(code.words)):
        return True
    for call in code.calls:
        found = types.declarations(call)
        if any(_is_given(each) for each in found):
            return True
        if call.call and not found and _is_function_pointer(types, call.call.name):
            return True
    named = [each for name in handed_on(code) for each in types.declarations(name)]
    return any(
        _is_given(each) and _is_callable(each, [each.type.name, each.name]) for each in named
    )


def _is_given(found: Declaration) -> bool:
    if found.role not in (Role.VARIABLE, Role.PARAMETER):
        return False
    value = found.initial_value
    return not value or value.words[0] != "["


def _is_function_pointer(types: Inference, name: str) -> bool:
    tokens = types.file.tokens
    return any(tokens.words[at - 2 : at] == ["(", "*"] for at in tokens.indices([name]))


def _is_callable(declaration: Declaration, words: list[str]) -> bool:
    templates = declaration.home.template_parameters
    return any(
        word in templates or word in ("(", "auto") or _CALLABLE.search(word) for word in words
    )


def _runners_around(types: Inference, at: int, reason: Reason, reach: int) -> Iterator[Runner]:
    """The function at a token. In a class, any method may queue what another one runs."""
    braces = types.file.nesting.braces_around(at)
    function = braces.function
    owners = [each.heading.name for each in braces.outwards() if each.heading.body is Body.CLASS]
    if function and types.lookup.types(function.owner):
        owners.append(function.owner)
    if function and not owners and is_name(function.heading.name):
        yield Runner(function.heading.name, "", reason, reach)
    for owner in owners:
        for name in _methods_that_take_callables(types, owner):
            yield Runner(name, owner, reason, reach)


def _methods_that_take_callables(types: Inference, owner: str) -> Iterator[str]:
    for definition in types.lookup.types(owner):
        body = definition.body
        if definition.role is not Role.CLASS or not body:
            continue
        inside = body[1:-1]
        for first, last in inside.groups:
            name, parameters = inside.words[first - 1], inside.words[first + 1 : last]
            is_method = inside.words[first] == "(" and is_name(name)
            if is_method and _is_callable(definition, parameters):
                yield name
