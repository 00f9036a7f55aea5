"""Checks that a careless rewrite would get wrong, as one program that runs the one it is told."""

import os
import subprocess

from conftest import program

PRELUDE = r"""
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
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
std::ostream& operator<<(std::ostream& out, const Base& b) { return out << b.Id(); }
struct Pinned {
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  bool operator==(const Pinned&) const { return true; }
};
std::ostream& operator<<(std::ostream& out, const Pinned&) { return out; }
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
struct Bag {
  int contains(int) const { return 2; }
  int rank() const { return 2; }
  const std::string& name() const { return name_; }
  void At(int i) const { CHECK_LT(i, rank()) << i << " of " << rank() << " in " << name(); }
  std::string name_ = "bag";
};
enum class Mode { kFast, kSlow };
template <class T> void Generic(T n) { CHECK(n % 4 == 0); CHECK(n > 0.0); }
template <class T> void InMode(T mode) { CHECK(mode == Mode::kFast); }
#define NO_WIDTH(bits) LOG(FATAL) << "Unsupported width: " << (bits);
#define NO_DEVICE LOG(FATAL) << "This build has no device";
bool ok = true;
namespace cinn {
namespace common {}
void Hidden(int n) { CHECK_EQ(n, 1); }
}
"""
PASSES = None
# The statements, and the text of Paddle's error if they fail.
CASES = [
    ("std::vector<int> x(2); CHECK(x.size() == 2);", PASSES),
    ("std::vector<int> x(3); CHECK_EQ(x.size(), 2U);", "size of x must be 2, but received 3."),
    ("std::vector<int> v(1); int i = 1; CHECK_EQ(size_t(i), v.size());", PASSES),
    (
        "std::vector<int> x(1); size_t k = 4; CHECK_LT(k, x.size());",
        "less than the size of x (1), but received 4.",
    ),
    ("std::map<int, int> m; int k = 1; CHECK(m.count(k));", "Failed to find the key 1 in m."),
    ("std::multimap<int, int> m{{1, 1}, {1, 2}}; CHECK(m.count(1));", PASSES),
    (
        "std::map<int, int> m{{1, 1}}; int k = 1; CHECK(!m.count(k));",
        "(AlreadyExists) The key 1 already",
    ),
    ("std::map<int, int> m; auto it = m.find(7); CHECK(it != m.end());", "the key 7 in m."),
    ("auto p = std::make_unique<int>(); CHECK(p); CHECK(p != nullptr); CHECK(*p == 0);", PASSES),
    ("std::unique_ptr<int> p; CHECK(p != nullptr);", "p must not be null in Run."),
    ("std::unique_ptr<int> p, q; CHECK(p == q); CHECK(p == nullptr);", PASSES),
    ("std::atomic<int> hits{2}; CHECK(hits == 2);", PASSES),
    ("std::atomic<int> hits{3}; CHECK(hits == 2) << hits;", "hits must be 2"),
    ("Derived d; Base b; const Base& r = d; CHECK(r == b);", "r must be equal to b."),
    ('const char* s = "a"; CHECK_NE(Label().c_str(), s);', PASSES),
    ("int two = 2, flags = 6; CHECK(two); CHECK(flags & 4); CHECK(&two + calls);", PASSES),
    ("std::optional<int> zero(0); CHECK(zero);", PASSES),
    ('double a = std::stod("nan"), b = 1; CHECK(!(a < b));', PASSES),
    ("int a = 1, b = 2; bool c = true; CHECK(a == b || c);", PASSES),
    ("int f = 4; CHECK(f & 4 == 4);", "The condition f & 4 == 4 must be true"),
    ("int a = 1, b = 2, c = 0; CHECK(a < b > (c));", PASSES),
    ("int* p = nullptr; CHECK(p != 0);", "p must not be null in Run."),
    ("uint8_t* p = nullptr; uint8_t byte = 1; CHECK(p == &byte);", "p must be equal to &byte."),
    ("char* p = nullptr; CHECK_NOTNULL(p);", "p must not be null in Run."),
    ('CHECK(calls == 1) << "The queue is 100% full, %s %d";', "The queue is 100% full, %s %d."),
    ('std::string why = "50%d"; CHECK(calls) << why;', "50%d"),
    ("int i = 3; CHECK_EQ(i % 2, 0);", "i % 2 must be 0, but received 1."),
    (
        "int* slots[2] = {}; int i = 3; CHECK(slots[i % 2] != nullptr);",
        "slots[i % 2] must not be null",
    ),
    ("char c = 'x'; double d = 1e-9; CHECK(calls) << c << ' ' << d;", "zero: x 1e-09"),
    ('CHECK(calls) << "first" << std::endl << "second";', "first\nsecond."),
    (r'CHECK(calls) << "<" << "\x41" "1" << "\x42" << "2>";', "<A1B2>."),
    ('CHECK(calls) << R"(raw "text" 100%)";', 'raw "text" 100%.'),
    ("Square square; const Shape& shape = square; CHECK(calls) << shape;", "4 sides"),
    ("CHECK_EQ(count(), 1); CHECK_EQ(calls, 1) << count(); CHECK_EQ(calls, 1);", PASSES),
    ("CHECK_EQ(count(), 5);", "count():1 != 5:5"),
    ("int i = 0; CHECK_EQ(i++, 5) << i;", ": 1"),
    ("CHECK((Arity<int, char>() == 2)); CHECK((std::is_same<int, int>::value));", PASSES),
    ("if (calls) CHECK_EQ(calls, 9); else count(); CHECK_EQ(calls, 1);", PASSES),
    ('CHECK_EQ(std::string("a\\"b"), "c\\\\d");', 'a"b'),
    ("CHECK_EQ(std::string_view(Label()), std::string(40, 'x'));", PASSES),
    ('CHECK(calls) << "limit " << Limits::kMax;', "limit 8."),
    ('uint8_t c = 0; CHECK_EQ(c, 3) << "bad magic";', "bad magic. Received c = 0"),
    ("Sign(0);", "no sign."),
    ("Half(3);", "(Unimplemented) Odd numbers are not supported: 3."),
    ('LOG_IF(FATAL, calls) << "never"; LOG_IF(FATAL, calls + 2) << "always";', "always."),
    ("int a = 6; REQUIRE_TWO(a ^ 2);", PASSES),
    ("REQUIRE_TWO(calls % 7);", "Needs two of calls % 7."),
    ("int* slots[2] = {}; REQUIRE_SET(slots[calls % 2]);", "p must not be null in REQUIRE_SET."),
    ("cinn::Hidden(2);", "n must be 1, but received 2."),
    ("Bag bag; CHECK(bag.contains(1));", PASSES),
    ("Bag().At(5);", "5 of 2 in bag."),
    ("int a, ok = 2; CHECK(ok);", PASSES),
    ("auto [a, ok] = std::pair(1, 2); CHECK(ok);", PASSES),
    ("std::optional<int*> held(nullptr); CHECK(held);", PASSES),
    ("std::vector<int> v; CHECK(!v.empty() && v[0] > 0);", "not be empty, and v[0] must be pos"),
    ('uint8_t c = 0; CHECK(calls) << "The first byte is " << c << ", sadly";', "is 0, sadly."),
    ("if (calls) CHECK(false); else [&] { CHECK(calls); count(); }();", "calls must not be zero"),
    ('std::string s = "abc"; CHECK_EQ(std::move(s), "abc"); CHECK_EQ(s.size(), 3U);', PASSES),
    ("Derived d, e; const Base &r = d, &s = e; CHECK_EQ(r, s); Pinned p; CHECK_EQ(p, p);", PASSES),
    (
        "Derived d; Base b; const Base& r = d; CHECK_EQ(r, b);",
        "must be equal to b, but received 2 and 1.",
    ),
    ("Generic(8U); InMode(Mode::kFast);", PASSES),
    ("Generic(6);", "n % 4 must be 0"),
    ("Generic(-4);", "n must be positive"),
    ("InMode(Mode::kSlow);", "mode must be kFast"),
    ("NO_WIDTH(count() + 6)", "Unsupported width: 7"),
    ("char c = 'a'; CHECK_EQ(c, 'b');", "but received 'a'."),
    ('double x = std::stod("nan"); CHECK_LE(x, 1.0);', "x must be at most 1, but received nan."),
    ("long handle = 1; CHECK_NE(handle, NULL);", PASSES),
    ("auto handle = std::abs(1L); CHECK(handle != NULL);", PASSES),
    ("NO_DEVICE;", "This build has no device."),
    (
        'std::string_view text("ab|beyond", 2); auto it = std::find(text.begin(), text.end(), 0); '
        "CHECK(it != text.end());",
        "but received it != text.end():0 != true:1.",
    ),
]
# Converted, each would change the verdict or lose the message. They must keep glog's abort.
LEFT = [
    "int stored = 0; CHECK_NE(stored, Store(&stored));",
    'std::async([] { CHECK(calls) << "in a future"; });',
    'std::shared_ptr<int>(&calls, [](int* n) { CHECK(*n) << "in a deleter"; });',
    "Closing();",
]
AROUND_LEFT = """
int Store(int* n) { return ++*n; }
struct Closing {
  ~Closing() { Close(); }
  void Close() { CHECK(calls) << "under a destructor"; }
};
"""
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


def source(statements, prelude=PRELUDE):
    bodies = "".join(f"  if (n == {n}) {{\n    {code}\n  }}\n" for n, code in enumerate(statements))
    return f"{prelude}void Run(int n) {{\n{bodies}}}\n{MAIN}"


OLD = source(code for code, _ in CASES)
STRICT = ["-std=c++17", "-Werror=return-type", "-Werror=sign-compare"]


def build(folder, text, *flags):
    (folder / "main.cc").write_text(text)
    command = [program("g++"), *STRICT, "main.cc", "-o", "main", *flags]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    environment = {**os.environ, "GLOG_logtostderr": "1"}
    return lambda number: subprocess.run(
        [folder / "main", str(number)], capture_output=True, text=True, cwd=folder, env=environment
    )


def paddle_flags(paddle):
    return [f"-I{paddle}/include", f"-L{paddle}/libs", "-lcommon", f"-Wl,-rpath,{paddle}/libs"]
