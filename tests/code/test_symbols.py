import pytest

from brain_git.code.anchors import matching
from brain_git.code.code_tokens import fingerprint
from brain_git.code.symbols import parse

NAMES = {
    "a.py": (
        "X: int = 1\na, b = 1, 2\n@d\nclass A(B):\n    y = 1\n    async def f(self):\n"
        "        local = 1\n        def g(): pass\nif X:\n    def h(): pass\n",
        "X a b A A.y A.f A.f.g h",
    ),
    "a.js": (
        "export const a = (x) => { let local = 1 }, b = 2\nclass A { x = 1; #p() {} }\n"
        "module.exports.h = function () {}\nA.prototype.k = () => <a>it's</a>\nlet o = {m() {}}",
        "a b A A.x A.#p h A.k o o.m",
    ),
    "a.ts": (
        "interface I { m(): void }\ntype T = 1\nenum E { A, B = 2 }\nnamespace N { var v }\n"
        "export abstract class A { abstract z(): void }\nfunction* g() {}",
        "I I.m T E E.A E.B N N.v A A.z g",
    ),
    "a.go": (
        "package p\nconst (\n A = iota\n B\n)\nvar x, y int\ntype S struct{ F int }\n"
        "func (s *S[T]) M() { var local int }\nfunc F() {}\n",
        "A B x y S S.F S.M F",
    ),
    "a.rs": (
        "struct S;\nenum E { A }\nconst C: i32 = 1;\ntrait T { fn m(&self); }\n"
        "impl<U> T for a::S<U> { fn m(&self) {} }\nmod m { fn f() {} }\nmacro_rules!q { () => {} }",
        "S E E.A C T T.m S.m m m.f q",
    ),
    "A.java": (
        "class A { static final int X = 1, Y = 2; A() {} void m() { int local = 1; }\n"
        "enum E { P } record R(int a) {} interface I { int Z = 1; } }",
        "A A.X A.Y A.A A.m A.E A.E.P A.R A.I A.I.Z",
    ),
    "a.kt": (
        "class A {\n companion object {\n const val X = 1\n }\n fun m() {\n val local = 1\n }\n}\n"
        "fun String.ext() = 1\nobject O {\n val y = 1\n}\ntypealias T = Int\n",
        "A A.X A.m ext O O.y T",
    ),
    "a.c": (
        "#define X 1\ntypedef struct s { int a; } t;\nenum E { P };\nstatic const int c = 1;\n"
        "int *f(void);\nint *f(void) { struct s local; }\n",
        "X t s s.a E E.P c f",
    ),
    "a.cpp": (
        "namespace n { template<class T> int &A<T>::f() {} A::~A() {} bool A::operator==(A) {}\n"
        "using U = int; class B { int g() { return 1; } }; }",
        "n n.A.f n.A.~A n.A.operator== n.U n.B n.B.g",
    ),
    "a.cs": (
        "namespace N { class A { const int X = 1; int P { get; } void M() { int local = 1; }\n"
        "record R(int a); public static A operator +(A a) {} } }",
        "N N.A N.A.X N.A.P N.A.M N.A.R N.A.operator+",
    ),
    "a.rb": (
        "module M\n class A::B\n  X = 1\n  def self.f; local = 1; end\n  def g? = 1\n end\nend\n",
        "M M.A.B M.A.B.X M.A.B.f M.A.B.g?",
    ),
    "a.php": (
        "<?php namespace N; const X = 1; function f() { $local = 1; }\n"
        "class A { const Y = 1; public $p; function m() {} } enum E { case P; }",
        "X f A A.Y A.p A.m E E.P",
    ),
    "bin/tool": ("#!/usr/bin/env python3\ndef main(): pass\n", "main"),
}


@pytest.mark.parametrize("path", NAMES)
def test_names_of_each_language(path):
    text, names = NAMES[path]
    assert [symbol.name for symbol in parse(path, text.encode()).symbols] == names.split()


def test_a_name_is_found_however_its_language_spells_it():
    source = parse(
        "a.py", b"class A:\n  def f(s): 1\nclass B:\n  def f(s): 2\n  def g(s): 3\ng = 4"
    )
    for typed in ("A.f", "A::f", "A#f", "(*A).f", "A<T>::f", "A.f()", "A->f", "A.prototype.f"):
        assert [symbol.first for symbol in source.named(typed)] == [2]
    assert [symbol.name for symbol in source.named("f")] == ["A.f", "B.f"]
    assert [symbol.name for symbol in source.named("g")] == ["g"]
    assert source.named("C.f") == []


@pytest.mark.parametrize(
    ("path", "text", "typed"),
    [
        ("a.php", r"<?php namespace P\Q; class A { function f() {} }", r"\P\Q\A::f"),
        ("a.php", "<?php namespace R; class A{var $f;} namespace Q; class A{var $f;}", r"Q\A::$f"),
        ("a.cs", "using R;\nnamespace P.Q;\nclass A { void f() {} }", "P.Q.A.f"),
        ("a.java", "package P.Q;\nclass A { void f() {} }", "P.Q.A#f"),
        ("a.kt", "package P.Q\n\n// Why\nclass A {\n fun f() {}\n}\n", "Q.A.f"),
        ("a.go", "package Q\nfunc (a *A) f() {}", "Q.A.f"),
    ],
)
def test_a_name_may_start_with_the_files_namespace(path, text, typed):
    source = parse(path, text.encode())
    assert source.named(typed) == source.named("A.f")[-1:] != []
    assert source.named(typed.replace("Q", "Z")) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_the_lines_of_a_symbol(encoding):
    text = "# é\r\nclass A:\r\n    @d\r\n    def f(self):\r\n        pass\r\n\r\nprint()\r\n"
    source = parse("a.py", text.encode(encoding))
    assert [(s.name, s.first, s.last) for s in source.symbols] == [("A", 2, 5), ("A.f", 3, 5)]


def test_a_file_too_dense_or_too_deep_has_no_symbols():
    assert parse("a.js", b"1," * 250_001) is None
    assert parse("a.js", b"function f(){" * 501) is None
    assert parse("a.js", b"function f(){" * 500 + b"}" * 500).named("f")


def test_the_anchors_about_some_lines():
    data, anchors = b"def f(): 1\ndef g(): 2\n", ["src/a.py::f", "src/*.py::g", "src", "b.py::f"]
    assert matching(anchors, "src/a.py") == anchors[:3]
    assert matching(anchors, "src/a.py", data, [(2, 2)]) == anchors[1:3]
    assert parse("notes.txt", data) is None


CFG_IF = "cfg_if::cfg_if! {\n if #[cfg(unix)] {\n fn f() { 11; }\n } else {\n fn g() {}\n }\n}\n"


@pytest.mark.parametrize(
    ("path", "code", "name"),
    [
        ("a.kt", "fun Int.slug() = 1\nfun String.slug() = 11\n", "String.slug"),
        ("a.rs", CFG_IF, "f"),
        ("a.h", "class API A : public B {\n public:\n int f() const { return 11; }\n};", "A::f"),
        ("a.ts", "const use = create((set) => ({\n add: () => set(11),\n}))", "use.add"),
        ("a.swift", "extension A {\n func f() -> Int { return 11 }\n}", "A.f"),
        ("a.swift", "struct A {\n init(x: Int) { n = 11 }\n}", "A.init"),
        ("a.vue", '<p>it\'s</p>\n<script setup lang="ts">\nconst n: N = 11\n</script>', "n"),
    ],
)
def test_a_symbol_that_the_grammar_hides_is_found_and_watched(path, code, name):
    source = parse(path, code.encode())
    [symbol] = source.named(name)
    assert "11" in code.split("\n")[symbol.last - 1]
    changed = parse(path, code.replace("11", "12").encode())
    assert fingerprint(source, name) != fingerprint(changed, name)
