"""Each hazard is built with glog as it was, and with Paddle as it became. Both are run."""

import os
import signal
import subprocess

import pytest
from conftest import program
from in_memory import migrate

PRELUDE = r"""
#include <atomic>
#include <cstdint>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#ifdef WITH_GLOG
#include <glog/logging.h>
#endif

struct Shape {
  virtual ~Shape() = default;
  virtual int Sides() const = 0;
};
struct Square : Shape {
  int Sides() const override { return 4; }
};
std::ostream& operator<<(std::ostream& out, const Shape& s) { return out << s.Sides() << " sides"; }
struct Base {
  virtual ~Base() = default;
  virtual int Id() const { return 1; }
  bool operator==(const Base& other) const { return Id() == other.Id(); }
};
struct Derived : Base {
  int Id() const override { return 2; }
};
template <class A, class B> int Arity() { return 2; }
struct Limits {
  static const int kMax = 8;
};
int calls = 0;
int count() { return ++calls; }
std::string Label() { return std::string(40, 'x'); }
int Sign(int n) {
  if (n > 0) return 1;
  CHECK(false) << "no sign";
}
int Half(int n) {
  if (n % 2 == 0) return n / 2;
  LOG(FATAL) << "Odd numbers are not supported: " << n;
}
#define REQUIRE_TWO(n) do { CHECK(n == 2) << "Needs two of " #n; } while (0)
#define REQUIRE_SET(p) do { CHECK_NOTNULL(p); } while (0)
namespace cinn {
namespace common {}
void Hidden(int n) { CHECK_EQ(n, 1); }
}
"""
PASSES = None
# The statements, and the text of Paddle's error if they fail.
CASES = [
    ("std::vector<int> x(2); CHECK(x.size() == 2);", PASSES),
    ("std::vector<int> x(3); CHECK_EQ(x.size(), 2U);", "size of x. Expected 2, but received 3."),
    ("std::vector<int> v(1); int i = 1; CHECK_EQ(size_t(i), v.size());", PASSES),
    ("std::vector<int> x(1); size_t k = 4; CHECK_LT(k, x.size());", "less than 1, but received 4."),
    ("std::map<int, int> m; int k = 1; CHECK(m.count(k));", "Failed to find the key k in m."),
    ("std::multimap<int, int> m{{1, 1}, {1, 2}}; CHECK(m.count(1));", PASSES),
    ("std::map<int, int> m{{1, 1}}; CHECK(!m.count(1));", "(AlreadyExists) Found a duplicate"),
    ("std::map<int, int> m; auto it = m.find(7); CHECK(it != m.end());", "the key 7 in m."),
    ("auto p = std::make_unique<int>(); CHECK(p); CHECK(p != nullptr); CHECK(*p == 0);", PASSES),
    ("std::unique_ptr<int> p; CHECK(p != nullptr);", "p is null."),
    ("std::unique_ptr<int> p, q; CHECK(p == q); CHECK(p == nullptr);", PASSES),
    ("std::atomic<int> hits{2}; CHECK(hits == 2);", PASSES),
    ("std::atomic<int> hits{3}; CHECK(hits == 2) << hits;", "another value. 3."),
    ("Derived d; Base b; const Base& r = d; CHECK(r == b);", "unexpected value of r."),
    ('const char* s = "a"; CHECK_NE(Label().c_str(), s);', PASSES),
    ("int two = 2, flags = 6; CHECK(two); CHECK(flags & 4); CHECK(&two + calls);", PASSES),
    ("std::optional<int> zero(0); CHECK(zero);", PASSES),
    ('double a = std::stod("nan"), b = 1; CHECK(!(a < b));', PASSES),
    ("int a = 1, b = 2; bool c = true; CHECK(a == b || c);", PASSES),
    ("int f = 4; CHECK(f & 4 == 4);", "the condition f & 4 == 4 is false."),
    ("int a = 1, b = 2, c = 0; CHECK(a < b > (c));", PASSES),
    ("int* p = nullptr; CHECK(p != 0);", "p is null."),
    ("uint8_t* p = nullptr; uint8_t byte = 1; CHECK(p == &byte);", "unexpected value of p."),
    ("char* p = nullptr; CHECK_NOTNULL(p);", "p is null."),
    ('CHECK(calls == 1) << "The queue is 100% full, %s %d";', "The queue is 100% full, %s %d."),
    ('std::string why = "50%d"; CHECK(calls) << why;', "50%d."),
    ("int i = 3; CHECK_EQ(i % 2, 0);", "value of i % 2. Expected 0, but received 1."),
    ("int* slots[2] = {}; int i = 3; CHECK(slots[i % 2] != nullptr);", "slots[i % 2] is null."),
    ("char c = 'x'; double d = 1e-9; CHECK(calls) << c << ' ' << d;", "x 1e-09."),
    ('CHECK(calls) << "first" << std::endl << "second";', "first\nsecond."),
    (r'CHECK(calls) << "<" << "\x41" "1" << "\x42" << "2>";', "<A1B2>."),
    ('CHECK(calls) << R"(raw "text" 100%)";', 'raw "text" 100%.'),
    ("Square square; const Shape& shape = square; CHECK(calls) << shape;", "4 sides."),
    ("CHECK_EQ(count(), 1); CHECK_EQ(calls, 1) << count(); CHECK_EQ(calls, 1);", PASSES),
    ("CHECK_EQ(count(), 5);", "count():1 != 5:5"),
    ("int i = 0; CHECK_EQ(i++, 5) << i;", "another value. 1."),
    ("CHECK((Arity<int, char>() == 2)); CHECK((std::is_same<int, int>::value));", PASSES),
    ("if (calls) CHECK_EQ(calls, 9); else count(); CHECK_EQ(calls, 1);", PASSES),
    ('CHECK_EQ(std::string("a\\"b"), "c\\\\d");', 'but received a"b.'),
    ("CHECK_EQ(std::string_view(Label()), std::string(40, 'x'));", PASSES),
    ('CHECK(calls) << "limit " << Limits::kMax;', "limit 8."),
    ('uint8_t c = 0; CHECK_EQ(c, 3) << "bad magic";', "but received 0. bad magic."),
    ("Sign(0);", "no sign."),
    ("Half(3);", "(Unimplemented) Odd numbers are not supported: 3."),
    ('LOG_IF(FATAL, calls) << "never"; LOG_IF(FATAL, calls + 2) << "always";', "always."),
    ("int a = 6; REQUIRE_TWO(a ^ 2);", PASSES),
    ("REQUIRE_TWO(calls % 7);", "Needs two of calls % 7."),
    ("int* slots[2] = {}; REQUIRE_SET(slots[calls % 2]);", "slots[calls % 2] is null."),
    ("cinn::Hidden(2);", "Expected 1, but received 2."),
]
MAIN = """
int main(int, char** arguments) {
  try {
    Run(std::stoi(arguments[1]));
  } catch (const std::exception& error) {
    std::cerr << error.what();
    return 1;
  }
}
"""
BODIES = "".join(f"  if (n == {n}) {{\n    {code}\n  }}\n" for n, (code, _) in enumerate(CASES))
OLD = f"{PRELUDE}void Run(int n) {{\n{BODIES}}}\n{MAIN}"
STRICT = ["-std=c++17", "-Werror=return-type", "-Werror=sign-compare"]

pytestmark = pytest.mark.xdist_group("hazards")


def build(folder, text, *flags):
    (folder / "main.cc").write_text(text)
    command = [program("g++"), *STRICT, "main.cc", "-o", "main", *flags]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    environment = {**os.environ, "GLOG_logtostderr": "1"}
    return lambda number: subprocess.run(
        [folder / "main", str(number)], capture_output=True, text=True, cwd=folder, env=environment
    )


@pytest.fixture(scope="module")
def with_glog(tmp_path_factory, glog):
    return build(tmp_path_factory.mktemp("glog"), OLD, "-DWITH_GLOG", "-lglog")


@pytest.fixture(scope="module")
def with_paddle(tmp_path_factory, paddle):
    # Built without glog, so a check that was left would not compile.
    libraries = [f"-L{paddle}/libs", "-lcommon", f"-Wl,-rpath,{paddle}/libs"]
    new = migrate(OLD, "main.cc", width=80)
    return build(tmp_path_factory.mktemp("paddle"), new, f"-I{paddle}/include", *libraries)


@pytest.mark.parametrize("number", range(len(CASES)))
def test_verdict_with_glog(with_glog, number):
    code, text = CASES[number]
    assert with_glog(number).returncode == (0 if text is PASSES else -signal.SIGABRT), code


@pytest.mark.parametrize("number", range(len(CASES)))
def test_verdict_and_text_with_paddle(with_paddle, number):
    code, text = CASES[number]
    done = with_paddle(number)
    assert done.returncode == (0 if text is PASSES else 1), (code, done.stderr)
    assert (text or "") in done.stderr
