"""Bodies that the file itself runs where an exception must not be thrown, or would be lost."""

from collections import deque
from collections.abc import Callable, Iterator

from codemod.core import Reason
from codemod.cpp.facts.inference import inference
from codemod.cpp.syntax.braces import Body
from codemod.cpp.syntax.declarations import Declarations, Role
from codemod.cpp.syntax.expressions import Expr
from codemod.cpp.syntax.sites import CppFile
from codemod.cpp.syntax.tokens import is_name

ASYNC = Reason(
    "a future would swallow the exception", "keep the abort, or make sure that get() is called"
)
DELETER = Reason("a throw from a deleter terminates", "keep the abort, or check before the release")
CALLED_WITHOUT_THROW = Reason(
    "a destructor or noexcept function in this file calls this one, and a throw would terminate",
    "keep the abort, or catch it there",
)

# Who is given the function, from which argument on.
_TAKERS = {"async": (0, ASYNC), "packaged_task": (0, ASYNC)} | dict.fromkeys(
    ("shared_ptr", "unique_ptr", "reset"), (1, DELETER)
)


_TELLTALES = {"~", "noexcept", "throw", *_TAKERS}


def guarded_bodies(file: CppFile, cannot_throw: Callable[[int], bool]) -> dict[int, Reason]:  # noqa: C901
    """The reason for each, by the index of its opening brace."""
    types, own = inference(file), file.declarations
    reasons: dict[int, Reason] = {}
    pending = deque(_roots(own, cannot_throw) if own.is_balanced else ())
    seen = set()
    while pending:
        code, reason, is_handed_over = pending.popleft()
        if (key := (code.first, len(code.words))) in seen:
            continue
        seen.add(key)
        for first, _ in code.groups:
            if code.words[first] == "{":
                reasons.setdefault(code.first + first, reason)
        targets = [d for call in code.calls for d in types.declarations(call)]
        if is_handed_over and "{" not in code.words:
            named = [code[at : at + 1] for at, word in enumerate(code.words) if is_name(word)]
            targets += [
                d
                for name in named
                for d in own.of(name.words[0])
                if _sees(d.visible_until, d.at, name.first)
            ]
        for target in targets:
            for each in own.of(target.home.words[target.at]):
                if each.role is not target.role or each.owner != target.owner:
                    continue
                if each.role in (Role.FUNCTION, Role.CLASS) and (body := each.body):
                    pending.append((body, reason, False))
                elif each == target and (value := each.initial_value) and value.words[0] == "[":
                    pending.append((value, reason, False))
    return reasons


def _sees(visible_until: int | None, declared: int, use: int) -> bool:
    return visible_until is None or declared < use <= visible_until


def _roots(
    own: Declarations, cannot_throw: Callable[[int], bool]
) -> Iterator[tuple[Expr, Reason, bool]]:
    """Each with whether it is a callable that is handed over, rather than code that runs."""

    def group(opening: int) -> Expr:
        return Expr(own.tokens, opening, own.closing(opening) + 1)

    for word in [
        each for each in own.uses if each in _TELLTALES or each.endswith(("NOEXCEPT", "Deleter"))
    ]:
        uses = own.uses[word]
        if word in ("~", "noexcept", "throw") or word.endswith("NOEXCEPT"):
            bodies = filter(None, map(own.body_after, uses))
            yield from (
                (group(at), CALLED_WITHOUT_THROW, False) for at in bodies if cannot_throw(at)
            )
        elif word.endswith("Deleter"):
            classes = (d.body for d in own.of(word) if d.role is Role.CLASS)
            yield from ((body, DELETER, False) for body in classes if body)
        elif word in _TAKERS:
            skipped, reason = _TAKERS[word]
            for at in uses:
                yield from ((each, reason, True) for each in _given(own, at, skipped))


def _given(own: Declarations, at: int, skipped: int) -> Iterator[Expr]:
    """The later arguments in `taker<...>(...)` and `taker<...> name(...)`."""
    words, index = own.words, at + 1
    if words[index] == "<":
        statement = Expr(own.tokens, at, own.next_of(at, ";", "=", "{"))
        index = at + next((last for first, last in statement.groups if first == 1), 0) + 1
        if words[index - 1] not in (">", ">>"):
            # A name follows, so that the brackets looked like comparisons.
            closers = (
                n
                for n, (a, _) in enumerate(statement.groups)
                if statement.words[a] in (">", ">>") and is_name(words[at + a + 1])
            )
            if (closer := next(closers, None)) is None:
                return
            index = at + statement.groups[closer][0] + 1
        yield from Expr(own.tokens, at + 2, index - 1).items[1:] if skipped else ()
    index += is_name(words[index])
    is_run = own.nesting.braces_around(at).heading.body is Body.BLOCK
    if words[index] in ("(", "{") and is_run and own.closing(index) > index + 1:
        yield from Expr(own.tokens, index + 1, own.closing(index)).items[skipped:]
