"""What the tokens around a name or a bracket show of calls, lambdas and constructors."""

from codemod.cpp.syntax.braces import ANGLES, Body, Braces
from codemod.cpp.syntax.declarations import Declarations
from codemod.cpp.syntax.expressions import Expr, expression
from codemod.cpp.syntax.tokens import is_name

_CONTROL = ("if", "for", "while", "switch", "return")
# In tokens outside brackets. It keeps the time linear.
_LONGEST_LEAD = 60


def path_to(own: Declarations, name: int) -> Expr:
    """The `a.b()->name` or `a::name` that ends at a name."""
    first = own.tokens.statement_start(name)
    lead = expression(own.tokens, max(first, name - 2 * _LONGEST_LEAD), name + 1)
    return lead[lead.chain_start(len(lead.words) - 1) :]


def arguments_after(own: Declarations, name: int) -> int | None:
    """The bracket of `name<...>(`, `Name<...> variable(` or `Name<...>{`, in code that runs."""
    words, index = own.words, _template_end(own, name) + 1
    if is_name(words[index]):
        index += 1
    is_in_code = words[index] in ("(", "{") and own.nesting.braces_around(name).function
    return index if is_in_code else None


def callee_before(own: Declarations, opening: int) -> Expr | None:
    """The `a.f` of `a.f<T>(`. For `Task<T> task(` it is the type."""
    words, name = own.words, opening - 1
    if is_name(words[name]) and words[name - 1] == ">":
        name -= 1
    depth = 0
    while name > max(opening - _LONGEST_LEAD, 0) and (depth or words[name] in (">", ">>")):
        depth -= ANGLES.get(words[name], 0)
        name -= 1
    return path_to(own, name) if is_name(words[name]) and not depth else None


def calls_around(own: Declarations, at: int) -> list[int]:
    """The opening brackets of the lists of arguments around a token, the innermost first."""
    found = []
    opening = own.nesting.around(at)
    while own.words[opening] == "(" or _is_list_of_values(own, opening):
        if own.words[opening - 1] not in _CONTROL:
            found.append(opening)
        opening = own.nesting.around(opening)
    return found


def _is_list_of_values(own: Declarations, opening: int) -> bool:
    if own.words[opening] != "{" or own.nesting.braces(opening).heading.body is not Body.BLOCK:
        return False
    # A block holds a `;`, or follows a `)`.
    follows_name = is_name(own.words[opening - 1]) or own.words[opening - 1] == ">"
    is_keyword = own.words[opening - 1] in ("else", "do", "try", "const", "override")
    return follows_name and not is_keyword and own.words[own.next_of(opening + 1, ";")] != ";"


def is_handed_on(own: Declarations, name: int) -> bool:
    """As `Work` is in `Add(Work)`, `f = Work;` and `Add(&A::Work, this)`."""
    return own.words[name + 1] in (",", ")", ";", "}") and not own.tokens.is_member(name)


def is_declared(own: Declarations, name: int) -> bool:
    """As `Work` is in `void Work(`."""
    before = own.words[name - 1]
    return is_name(before) and before not in ("return", "else", "do", "throw")


def may_construct(own: Declarations, name: int) -> bool:
    """For a class: unlike in `Name::kind`, `Name* p` and `Name& r`."""
    following = own.words[name + 1]
    return following in ("(", "{", "<", ">", ">>") or is_name(following)


def lambda_start(own: Declarations, body: Braces) -> int | None:
    """The `[` of the lambda whose body this is."""
    if body.heading.body is not Body.BLOCK or "]" not in body.lead:
        return None
    words, index = own.words, body.opening - 1
    while words[index] not in ("]", ";", "{", "}", "(", ""):
        index = (own.tokens.partner(index) or index) - 1 if words[index] == ")" else index - 1
    start = own.tokens.partner(index) if words[index] == "]" else None
    is_subscript = start and is_name(words[start - 1]) and words[start - 1] != "return"
    return None if is_subscript else start


def name_of_lambda(own: Declarations, body: Braces) -> str:
    """The `f` of `f = [] {`, or else empty."""
    start = lambda_start(own, body)
    if start and own.words[start - 1] == "=" and is_name(own.words[start - 2]):
        return own.words[start - 2]
    return ""


def constructor_around(own: Declarations, at: int) -> Braces | None:
    """The body of the constructor among whose initialisers a token stands."""
    brackets = calls_around(own, at)
    if not brackets or own.words[brackets[-1] - 2] not in (":", ","):
        return None
    body = own.body_after(brackets[-1])
    return own.nesting.braces(body).function if body else None


def code_of(own: Declarations, body: Braces) -> Expr:
    """A function's body. That of a constructor starts at its initialisers."""
    first = body.opening
    if body.heading.name == body.owner and body.function is body:
        first = own.next_of(own.tokens.statement_start(body.opening), ":", "{")
    return expression(own.tokens, first, own.closing(body.opening))


def _template_end(own: Declarations, name: int) -> int:
    """The `>` of `name<...>`, or else the name itself."""
    if own.words[name + 1] == "<":
        depth = 0
        for index in range(name + 1, own.next_of(name, ";", "{")):
            depth += ANGLES.get(own.words[index], 0)
            if depth <= 0:
                return index
    return name


def template_arguments(own: Declarations, name: int) -> Expr:
    return expression(own.tokens, name + 2, _template_end(own, name))
