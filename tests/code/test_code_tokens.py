"""What counts as a change to a symbol. Each case is about the symbol `f`."""

import pytest

from brain_git.code.code_tokens import fingerprint
from brain_git.code.symbols import parse


def digest(ending, text):
    found = fingerprint(parse(f"a.{ending}", text.encode()), "f")
    assert found
    return found


# Each row is some code, then the same code as a formatter or a commenter would leave it.
SAME = [
    (
        "py",
        "def f(a,b): return 'x'",
        'def f(\r\n  a,  # A\r\n  b,\r\n):\r\n\t"Doc"\r\n\treturn ("x")',
    ),
    ("py", "def f():\n  a; b", "def g(): 1\nif x:\n    def f():\n        a\n\n# c\n        b"),
    ("py", "f = 'it\\'s' u'{' f'{a+b}'", 'f = f"it\'s{{{a + b}"'),
    ("py", "f = a and \\\n  b or -c**.5", "f = (\n    (a and b)\n    or -(c**0.50)\n)"),
    (
        "py",
        "def f():\n  for a, b in c, d: return a, b,",
        "def f():\n for (a, b) in (c, d):\n  return (a, b)",
    ),
    ("py", "class f():\n  x = 0XFF", "class f:\n  x = 0xff"),
    (
        "js",
        "const f = x => ({'a': `${b+c}`})",
        "const g = 1,\n f = (x) => ({\n a: `${b + c}`,\n});",
    ),
    (
        "js",
        "function f() { if (a) b(); return a && b || c }",
        "/** Doc */\nfunction f() {\n if (a)\n  b()\n return (a && b) || c;\n}",
    ),
    (
        "jsx",
        "const f = <a b='c'>it's <b/></a>",
        'const f = (\n <a b="c">\n  it\'s{" "}\n  <b />\n </a>\n);',
    ),
    ("ts", "type f = 'a' | B<C<D>>", 'type f =\n | "a" // One\n | B<C<D> >;'),
    (
        "go",
        "func (s *S) f() { if (a) { b(c) } }",
        "// Doc\nfunc (s *S) f() {\n\tif a {\n\t\tb(\n\t\t\tc,\n\t\t)\n\t}\n}\n",
    ),
    ("go", "const f = 1", "const (\n\tg = 2\n\tf = 1\n)\n"),
    (
        "rs",
        "#[a] fn f() { match x { A => {}, B => 1 } }",
        "#[a]\n/// Doc\nfn f() {\n match x {\n  A => {}\n  B => 1,\n }\n}",
    ),
    (
        "java",
        "class A { void f() {} void f(int a) {} }",
        "class A {\n void f(int a) { /* c */ }\n /** Doc */ void f() {}\n}",
    ),
    ("kt", "fun f(a: Int) { b(); c() }", "/** Doc */\nfun f(\n a: Int,\n) {\n b() // B\n c()\n}\n"),
    ("c", "int f(){return (int)a;}", "int f();\nint f()\n{\n return (int)\n  a; /* c */\n}"),
    ("c", '#define f(a) g(a, "x y")\n', '#define f(a) \\\n g( a,"x y" ) // c\n'),
    ("cpp", "void A::f() { g(); }", "namespace n {\nvoid A::f()\n{\n g(); // c\n}\n}"),
    (
        "cs",
        "namespace N { class A { int f => 1; } }",
        "namespace N;\nclass A\n{\n /// Doc\n int f\n  => 1;\n}",
    ),
    ("rb", "def f; a 'x'; b.c; end", '# Doc\ndef f\n  a "x" # c\n  b\n    .c\nend'),
    (
        "php",
        "<?php function f() { return ['a']; }",
        '<?php\nfunction f()\n{\n # c\n return [\n  "a",\n ];\n}',
    ),
]
DIFFERENT = [
    ("py", "def f():\n if a:\n  b\n  c", "def f():\n if a:\n  b\n c"),
    ("py", "def f(): 1", "@cache\ndef f(): 1"),
    ("py", "def f(): 1\ndef f(): 2", "def f(): 2\ndef f(): 1"),
    ("py", "f = (1,)", "f = (1)"),
    ("py", "f = a[1,]", "f = a[1]"),
    ("py", "f = g((a, b))", "f = g(a, b)"),
    ("py", "f = (a + b) * c", "f = a + b * c"),
    ("py", "f = a - (b - c)", "f = a - b - c"),
    ("py", "f = (a < b) < c", "f = a < b < c"),
    ("py", "f = (a ** b) ** c", "f = a ** b ** c"),
    ("py", "f = -(a % b)", "f = -a % b"),
    ("py", "f = a in (b or c)", "f = a in b or c"),
    ("py", "f = not (a or b)", "f = not a or b"),
    ("py", "f = (a if b else c) if d else e", "f = a if b else c if d else e"),
    ("py", "f = [(a for a in b)]", "f = [a for a in b]"),
    ("py", "f = 'a  # b'", "f = 'a # b'"),
    ("py", "f = b'a'", "f = 'a'"),
    ("py", "f = ['a', 'b']", "f = ['a' 'b']"),
    ("py", "f = f'{a: >3}'", "f = f'{a:>3}'"),
    ("py", "f = 1.0", "f = 1"),
    ("py", "def f():\n a(1)\n b = = 2", "def f():\n a(2)\n b = = 2"),
    ("js", "function f() { return\n a }", "function f() { return a }"),
    ("js", "const f = () => ({a})", "const f = () => {a}"),
    ("js", "const f = /a b/", "const f = /ab/"),
    ("js", "const f = 1", "export const f = 1"),
    ("ts", "class A { @a() f() {} }", "class A { @b() f() {} }"),
    ("go", "const (\n a = iota\n f\n)\n", "const (\n a = iota\n b\n f\n)\n"),
    ("go", "func (s S) f() {}\n", "func (s *S) f() {}\n"),
    ("rs", "#[derive(A)]\nstruct f;", "#[derive(B)]\nstruct f;"),
    ("java", "class A { int f = 1; }", "class A { long f = 1; }"),
    ("kt", 'val f = "a $b"\n', 'val f = "a  $b"\n'),
    ("c", "int f = a++ + b;", "int f = a + ++b;"),
    ("c", "char f = 'a';", 'char f = "a";'),
    ("cs", 'class A { string f = $"a {b}"; }', 'class A { string f = $"a  {b}"; }'),
    ("rb", "def f\n a\n b\nend", "def f\n a b\nend"),
    ("rb", "def f; '#{a}'; end", 'def f; "#{a}"; end'),
    ("rb", "f = <<~E\n a\nE\n", "f = <<~E\n b\nE\n"),
    ("php", "<?php const f = 'a\\n';", '<?php const f = "a\\n";'),
]


@pytest.mark.parametrize(("ending", "one", "other"), SAME)
def test_what_is_no_change(ending, one, other):
    assert digest(ending, one) == digest(ending, other)


@pytest.mark.parametrize(("ending", "one", "other"), DIFFERENT)
def test_what_is_a_change(ending, one, other):
    assert digest(ending, one) != digest(ending, other)


# Each row is some code with a `§`, and two texts for that place.
IN_REACH = [
    ("py", "f = [1]\nf += [§]", "2", "3"),
    ("py", "f = [1]\nf.append(§)", "2", "3"),
    ("py", "f = {}\nf['a']['b'] = §", "2", "3"),
    ("py", "f = {}\n§", "del f['a']", ""),
    ("py", "f = []\nif §:\n  f += [1]", "a", "b"),
    ("py", "if §:\n  f = 1\nelse:\n  f = 2", "a", "b"),
    ("py", "f = 1\ndef g():\n  global f\n  f = §", "2", "3"),
    ("py", "f = 1\nfrom § import f", "a", "b"),
    ("py", "f = 1\nfrom § import *", "a", "b"),
    ("py", "class A:\n  f = 1\n  def g(self):\n    self.f += §", "2", "3"),
    ("py", "class f: pass\nsetattr(f, 'a', §)", "2", "3"),
    ("py", "def f(): pass\nf.tries = §", "2", "3"),
    ("js", "let f = 1; f§", "++", "--"),
    ("js", "const f = {}; Object.assign(f, §)", "a", "b"),
    ("js", "const f = []; function g() { f.push(§) }", "2", "3"),
    ("js", "function f() { for(;;) § g() }", ";", ""),
    ("js", "function f() { a§\n(b).c() }", ";", ""),
    ("js", "'use §'\nfunction f() {}", "client", "server"),
    ("ts", "let f = 1; f ||= §", "2", "3"),
    ("ts", "function f() { if (a) § g() }", ";", ""),
    ("ts", "enum E { § f }", "a,", ""),
    ("tsx", "const f = () => import(/* webpackChunkName: '§' */ 'a')", "a", "b"),
    ("go", "package a\n//go:embed §\nvar f string\n", "a", "b"),
    ("go", "package a\nvar (\n//go:embed §\nf string\n)\n", "a", "b"),
    ("go", "//go:build §\n\npackage a\nfunc f() {}\n", "linux", "windows"),
    ("go", "package a\n§\n// Doc\nfunc f() {}\n", "//go:noinline", ""),
    ("go", "package a\nvar f = 1\nfunc init() { f += § }\n", "2", "3"),
    ("go", "package a\nvar f int\nfunc g() { flag.IntVar(&f, §) }\n", "2", "3"),
    ("go", "package a\nfunc f() { for § {} }\n", "a();;", ";;a()"),
    ("rs", "static mut f: u8 = 1; fn g() { unsafe { f += §; } }", "2", "3"),
    ("rs", "#[cfg(§)] impl A { fn f() {} }", "unix", "windows"),
    ("java", "class A { static L f = l(); static { f.add(§); } }", "2", "3"),
    ("java", "class A { int f; A() { this.f = §; } }", "2", "3"),
    ("kt", "var f = 1\nfun g() { f += § }\n", "2", "3"),
    ("kt", "val f = l()\nfun g() { f.add(§) }\n", "2", "3"),
    ("kt", "class A {\n var f = 1\n  get() = 1\n  set(v) { g(§) }\n}\n", "2", "3"),
    ("kt", "fun f() { while (a) § g() }\n", ";", ""),
    ("c", "int f[2]; void g() { f[0] |= §; }", "2", "3"),
    ("c", "#pragma pack(§)\nstruct f { int a; };", "1", "4"),
    ("c", "#ifdef §\n#define f 1\n#endif\n", "A", "B"),
    ("c", "#define f§(a)\n", " ", ""),
    ("c", "#define f 1\n§\n", "#undef f", ""),
    ("cpp", "void f(int a = §);\nvoid f(int a) {}", "2", "3"),
    ("cpp", "V f; void g() { f.push_back(§); }", "2", "3"),
    ("cs", "class A { int f = 1; A() { f += §; } }", "2", "3"),
    ("cs", "class A { L f = l(); A() { f.Add(§); } }", "2", "3"),
    ("cs", "class A {\n#if §\n void f() {}\n#endif\n}", "A", "B"),
    ("cpp", "struct A { int f; A() : f(§) {} };", "2", "3"),
    ("cpp", "class A { §: void f() {} };", "public", "private"),
    ("rs", "impl § for A { fn f() {} }", "B", "C"),
    ("rb", "f = [1]\nf << 1 << §", "2", "3"),
    ("rb", "f = [1]\nf += [2] if §", "a", "b"),
    ("rb", "f = {}\nf.merge!(§)", "a", "b"),
    ("rb", "# frozen_string_literal: §\ndef f; end", "true", "false"),
    ("rb", "class A\n def g; end\n §\n def f; end\nend", "private", ""),
    ("php", "<?php class A { static $f = []; } A::$f[] = §;", "2", "3"),
    ("php", "<?php class A { public $f; function g() { $this->f = §; } }", "2", "3"),
    ("php", "<?php declare(strict_types=§); function f() {}", "0", "1"),
    ("php", "<?php /** @Route('§') */ function f() {}", "a", "b"),
    (
        "h",
        "class f {\n void a() {\n  T {\n  }\n  C(n)\n }\n void b() {\n  T {\n  }\n  C(n)\n }\n"
        "private:\n int limit = §;\n};\n",
        "5",
        "6",
    ),
]
OUT_OF_REACH = [
    ("py", "f = 1\ng = f + §", "2", "3"),
    ("py", "f = 1\ndef g():\n  f = 0\n  f += §", "2", "3"),
    ("py", "f = []\ndef g(f):\n  f.append(§)", "2", "3"),
    ("py", "f = {}\ndef g():\n  print(f.get(§))", "2", "3"),
    ("py", "f = 1\ng[f] = §\ng.f = §", "2", "3"),
    ("py", "f = 1\ndef g():\n  others.append(f, §)", "2", "3"),
    ("py", "f = []\nif §:\n  f += [1]", "a or b", "(\n  a\n  or b\n)"),
    ("py", "import sys\nclass A:\n  f = 1\nsys.f = §", "2", "3"),
    ("py", "import pdb\nclass A:\n  def f(self): pass\npdb.Pdb.f = §", "a", "b"),
    ("py", "def f(): pass\nf(§)", "2", "3"),
    ("py", "class A:\n  f = 1\nclass B:\n  def g(self):\n    self.f = §", "2", "3"),
    ("py", "def f():\n  a  # §", "type: ignore", "noqa"),
    ("js", "let f = 1; function g() { let f = 0; f += § }", "2", "3"),
    ("js", "§\nfunction f() {}", "'use strict'", '"use strict";'),
    ("go", "package a\nvar f = 1\nfunc g() { f := 0; f += § }\n", "2", "3"),
    ("go", "package a\n//go:embed §\nvar g string\nvar f string\n", "a", "b"),
    ("rb", "class A\n def f; end\n def g; a.f(§); end\nend", "2", "3"),
    ("c", "void f() {\n  EACH(a) b()\n}\nint g = §;\n", "2", "3"),
]


@pytest.mark.parametrize(("ending", "code", "one", "other"), IN_REACH + OUT_OF_REACH)
def test_code_beside_the_definition_counts_if_it_changes_the_symbol(ending, code, one, other):
    digests = {digest(ending, code.replace("§", text)) for text in (one, other)}
    assert len(digests) == (2 if (ending, code, one, other) in IN_REACH else 1)


def test_digests_keep_their_values_whatever_the_parser():
    """Brains store them."""
    found = {ending: digest(ending, text)[:6] for ending, _, text in SAME}
    assert found == {
        "py": "949e01",
        "js": "ef36a9",
        "jsx": "499ede",
        "ts": "d83a61",
        "go": "e45e3a",
        "rs": "5ac24b",
        "java": "0d1f09",
        "kt": "6abebf",
        "c": "cc0096",
        "cpp": "7ffe06",
        "cs": "9e94b5",
        "rb": "5b9f3b",
        "php": "a876d4",
    }
