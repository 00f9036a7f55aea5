"""Learn types from any compiler: a deprecation warning spells out a template's arguments."""

import re
from collections.abc import Iterator

from codemod.core import Edit, Finding
from codemod.core.questions import Traits, TypeQuestion
from codemod.verify.compiler.database import Unit

# One number carries both the question's number and the answer.
_BASE = 1 << len(Traits)
_REPORT = re.compile(r"warning: '[^'\n]*codemod_type(?:<|\(\) \[with long long int N = )(\d+)")
_LAMBDA = re.compile(r"(?:^|[^\w)\]\s])\s*\[")
_MACRO_STATEMENT = re.compile(r"(?s)\w++(?![\s\\]*::).*;")
_SEVERITY = re.compile(r"-w|--no-warnings|-Werror.*|-pedantic-errors")

# The pragma keeps this one warning a warning, so the unit's own -Werror can stay in force.
HEADER = f"""\
#ifdef __cplusplus
#include <type_traits>
template <long long N> __attribute__((deprecated)) char codemod_type();
#pragma GCC diagnostic push
#pragma GCC diagnostic warning "-Wdeprecated-declarations"
template <long long N> struct codemod_answer {{ char said[sizeof(codemod_type<N>())]; }};
#pragma GCC diagnostic pop
template <class T> auto codemod_smart(int) -> typename std::enable_if<
    std::is_pointer<decltype(std::declval<T&>().get())>::value
        && std::is_constructible<bool, T&>::value && sizeof(nullptr == std::declval<T&>()),
    std::true_type>::type;
template <class T> std::false_type codemod_smart(...);
template <class T> auto codemod_string(int) -> decltype(
    void(std::declval<T&>().c_str()), void(T::npos),
    std::is_same<typename T::value_type, char>());
template <class T> std::false_type codemod_string(...);
template <class E, class T = typename std::decay<E>::type,
          class Whole = typename std::conditional<std::is_integral<T>::value, T, int>::type,
          class P = typename std::remove_cv<typename std::remove_pointer<T>::type>::type>
constexpr int codemod_traits() {{
  return (std::is_same<T, bool>::value ? {Traits.BOOL.value}
          : std::is_arithmetic<T>::value ? {Traits.NUMBER.value} : 0)
      + (sizeof(Whole) == 1 && !std::is_same<T, bool>::value) * {Traits.BYTE.value}
      + std::is_same<T, char>::value * {Traits.CHARACTER.value}
      + decltype(codemod_string<T>(0))::value * {Traits.STRING.value}
      + std::is_enum<T>::value * {Traits.ENUM.value}
      + std::is_pointer<T>::value * {Traits.POINTER.value}
      + (std::is_pointer<T>::value && (std::is_same<P, char>::value
          || std::is_same<P, signed char>::value || std::is_same<P, unsigned char>::value))
          * {Traits.TEXT_POINTER.value}
      + decltype(codemod_smart<T>(0))::value * {Traits.SMART_POINTER.value}
      + (std::is_convertible<const T&, T>::value && !std::is_polymorphic<T>::value)
          * {Traits.COPYABLE.value};
}}
#endif
"""


def for_probing(unit: Unit, header: str) -> Unit:
    audible = lenient(unit) if {"-w", "--no-warnings"}.intersection(unit.flags) else unit
    return audible._replace(paths=(("-include", header), *unit.paths))


def lenient(unit: Unit) -> Unit:
    """With warnings that are neither hidden nor errors."""
    return unit._replace(flags=tuple(flag for flag in unit.flags if not _SEVERITY.fullmatch(flag)))


def questions_of(finding: Finding) -> list[str]:
    # The `0` shows whether the compiler sees the site at all. No lambda may stand in `decltype`.
    codes = (question.code for question in finding.questions if isinstance(question, TypeQuestion))
    return [*dict.fromkeys(["0", *(code for code in codes if not _LAMBDA.search(code))])]


def fits_before(site: str) -> bool:
    """Only a macro's call starts a statement. A qualified name may stand in the middle of one."""
    return _MACRO_STATEMENT.fullmatch(site) is not None


def probe(start: int, numbered: list[tuple[int, str]]) -> Edit:
    """Goes before a statement, which stays one statement. Braces would hide a stray `else`."""
    sizes = " + ".join(
        f"sizeof(::codemod_answer<{number * _BASE}LL + ::codemod_traits<decltype(({code}))>()>)"
        for number, code in numbered
    )
    return Edit(start, start, f"switch ({sizes}) default: ")


def answers_in(output: str) -> Iterator[tuple[int, Traits]]:
    for found in _REPORT.finditer(output):
        number, traits = divmod(int(found[1]), _BASE)
        yield number, Traits(traits)


def agreed(one: Traits, other: Traits) -> Traits:
    """What holds for both of two instantiations. A hazard of either one counts."""
    return (one & other) | ((one | other) & (Traits.TEXT_POINTER | Traits.BYTE))
