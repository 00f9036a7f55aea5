"""Learns operands' types from g++ and clang++, through a warning that names a template's argument.

`CHECK(p);` is compiled as

    switch (sizeof(codemod_answer<QUESTION + codemod_traits<decltype((p))>()>)) default: CHECK(p);

and the compiler warns that `codemod_answer<1168>` has no virtual destructor. That number holds
both the number of the question and the traits of `p`. This warning is given for every
instantiation; since GCC 15, a deprecation warning is given only for the first.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from codemod.core import Edit, Evidence, Finding
from codemod.core.questions import Traits, TypeQuestion
from codemod.verify.compiler.changed_file import ChangedFile, SiteKey
from codemod.verify.compiler.database import BuildUnit
from codemod.verify.compiler.overlay import Overlay

# The traits take the low bits of an answer, and the question's number the rest.
_QUESTION_STEP = 1 << len(Traits)
_ANSWER = re.compile(r"warning: '(?:struct )?codemod_answer<(\d+)")
_LAMBDA = re.compile(r"(?:^|[^\w)\]\s])\s*\[")
# Only a macro's call starts a statement. A qualified name may stand in the middle of one.
_MACRO_STATEMENT = re.compile(r"(?s)\w++(?![\s\\]*::).*;")
_SEVERITY_FLAG = re.compile(r"-w|--no-warnings|-Werror.*|-pedantic-errors")

# The pragmas keep this one warning a warning, so the unit's own -Werror can stay in force.
# clang++ turns an error into a warning only by way of "ignored".
_HEADER = f"""\
#ifdef __cplusplus
#include <type_traits>
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-virtual-dtor"
#pragma GCC diagnostic warning "-Wnon-virtual-dtor"
template <long long N> struct codemod_answer {{ virtual void warn(); }};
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


class _Operand(NamedTuple):
    file: ChangedFile
    # Where its site starts.
    start: int
    code: str


class TypeProbe:
    def __init__(self, files: Iterable[ChangedFile], scratch: str) -> None:
        self._header = os.path.join(os.path.realpath(scratch), "probe.h")
        with open(self._header, "w") as header:
            header.write(_HEADER)
        # An operand's index is the number of the question about it.
        self._operands: list[_Operand] = []
        self.edits: dict[ChangedFile, list[Edit]] = defaultdict(list)
        # From each unit's latest compile.
        self._answers: dict[BuildUnit, set[int]] = {}
        for file in files:
            for rewrite in file.rewrites():
                if _MACRO_STATEMENT.fullmatch(file.source.text[rewrite.start : rewrite.end]):
                    self._add_site(file, rewrite)

    def _add_site(self, file: ChangedFile, rewrite: Finding) -> None:
        sizes = []
        for code in _operands_of(rewrite):
            question = len(self._operands) * _QUESTION_STEP
            self._operands.append(_Operand(file, rewrite.start, code))
            traits = f"::codemod_traits<decltype(({code}))>()"
            sizes.append(f"sizeof(::codemod_answer<{question}LL + {traits}>)")
        # The statement stays one statement. Braces would hide a stray `else`.
        text = f"switch ({' + '.join(sizes)}) default: "
        self.edits[file].append(Edit(rewrite.start, rewrite.start, text))

    def compile(self, unit: BuildUnit, overlay: Overlay, *, allow_warnings: bool = False) -> bool:
        """Compile a unit whose files hold the probes, and keep its answers. False if it fails."""
        flags = unit.flags
        if allow_warnings or "-w" in flags or "--no-warnings" in flags:
            flags = tuple(flag for flag in flags if not _SEVERITY_FLAG.fullmatch(flag))
        path_flags = (("-include", self._header), *unit.path_flags)
        compilation = overlay.compile(unit._replace(flags=flags, path_flags=path_flags))
        self._answers[unit] = set(map(int, _ANSWER.findall(compilation.output)))
        return compilation.succeeded

    def evidence(self, units: Iterable[BuildUnit]) -> dict[ChangedFile, Evidence]:
        """The types that these units agree on, for each file that has any."""
        types: dict[ChangedFile, dict[int, dict[str, Traits]]] = defaultdict(dict)
        for unit in units:
            for answer in self._answers[unit]:
                number, bits = divmod(answer, _QUESTION_STEP)
                file, start, code = self._operands[number]
                known = types[file].setdefault(start, {})
                known[code] = _common_traits(Traits(bits), known.get(code, Traits(bits)))
        return {file: Evidence(types=sites) for file, sites in types.items()}

    def unanswered_sites(self, evidence: Mapping[ChangedFile, Evidence]) -> set[SiteKey]:
        """Those with a probe that no compiler answered."""
        sites = set()
        for file, start, code in self._operands:
            if file not in evidence or code not in evidence[file].types.get(start, {}):
                sites.add((file, start))
        return sites


def _operands_of(rewrite: Finding) -> list[str]:
    # The answer for `0` shows that the compiler saw the site at all.
    codes = ["0"]
    for question in rewrite.questions:
        # No lambda may stand in `decltype`.
        if isinstance(question, TypeQuestion) and not _LAMBDA.search(question.code):
            codes.append(question.code)
    return list(dict.fromkeys(codes))


def _common_traits(one: Traits, other: Traits) -> Traits:
    """What holds for both of two instantiations. A hazard of either one counts."""
    hazards = Traits.TEXT_POINTER | Traits.BYTE
    return (one & other) | ((one | other) & hazards)
