"""What a pattern matches in each language. A sample marks each line that must match with HIT."""

import pytest

from brain_git.code import patterns
from brain_git.code.pattern_files import SearchedFile, Span, UnsearchableError
from brain_git.errors import UsageError

SAMPLES = [
    (
        "a.py",
        "shlex.quote($$$)",
        "shlex.quote(a) # HIT\n"
        "# shlex.quote(a)\n"
        's="shlex.quote(a)"\n'
        'x = f"{shlex.quote(b)}" # HIT\n'
        "shlex . quote( # HIT\n"
        " a,\n"
        ")\n"
        "shlex.quote(x for x in y) # HIT\n"
        "shlex.join(a)\n",
    ),
    (
        "a.py",
        "run($$$, shell=True, $$$)",
        "run(a, shell=True) # HIT\n"
        "run(shell=True) # HIT\n"
        "run(a, shell=True, b=1) # HIT\n"
        "run(a, shell=False)\n",
    ),
    (
        "a.py",
        "retries = 10",
        "retries=10 # HIT\n"
        "retries: int = 10 # HIT\n"
        "f(retries=10) # HIT\n"
        "def g(retries=10): pass # HIT\n"
        "def h(retries: int = 10): pass # HIT\n"
        "retries = 100\n"
        "retries == 10\n",
    ),
    ("a.py", "$A == None", "a == None # HIT\na != None"),
    ("a.py", "except: $$$", "try: a\nexcept: # HIT\n  pass\ntry: a\nexcept E:\n  pass"),
    (
        "a.py",
        "import os",
        "import os # HIT\nimport osx\nimport sys, os # HIT\nimport os, sys # HIT",
    ),
    (
        "a.py",
        "from typing import $$$",
        "from typing import A, B # HIT\nfrom typing import (A) # HIT\nfrom x import typing",
    ),
    ("a.py", "@skip($$$)", '@skip("x") # HIT\ndef f(): skip(1)'),
    ("a.py", "eval", 'eval(a) # HIT\n"eval"\n# eval\nevaluate()'),
    ("a.py", "open($F, 'w')", 'open(a, "w") # HIT\nopen(a, "r")\nopen(a,\'w\',) # HIT'),
    ("a.py", "assert $$$", "assert a # HIT\nassert a, b # HIT"),
    ("a.py", "def $F($$$, x=[]): $$$", "def f(a, x=[]): pass # HIT\ndef g(a): pass"),
    (
        "a.js",
        "console.log($$$);",
        "console.log(1) // HIT\n"
        "console?.log(1); // HIT\n"
        "// console.log(1)\n"
        "x=`console.log(1)`\n"
        "f(() => console.log()) // HIT\n",
    ),
    (
        "a.js",
        "import $$$ from 'lodash'",
        'import a from "lodash"; // HIT\nimport {b} from \'lodash\' // HIT\nimport c from "x"\n',
    ),
    ("a.js", "var $X = $Y", "var a = 1 // HIT\nlet b = 2"),
    ("a.js", "catch ($E) {}", "try {a} catch (e) {} // HIT\ntry {a} catch (e) {b}"),
    ("a.js", "retries: 10", "x = {retries: 10} // HIT\ny={retries: 3}"),
    ("a.js", "$A == $B", "a == b // HIT\na === b"),
    ("a.js", "debugger", 'debugger; // HIT\n"debugger"'),
    ("a.js", "throw $E", "throw a; // HIT\nthrow new E() // HIT"),
    ("a.js", "function $F($$$) { $$$ }", "function a(){} // HIT\nx=()=>1"),
    (
        "a.ts",
        "fetch($$$)",
        "fetch<A>(1) // HIT\n"
        "await fetch(a) // HIT\n"
        "class A { fetch(a){} }\n"
        "interface I { fetch(a): b }\n",
    ),
    ("a.ts", "$X as any", "f(a as any) // HIT\na as B"),
    ("a.ts", "any", "let a: any // HIT\nlet many"),
    (
        "a.ts",
        "RETRIES = 10",
        "export const RETRIES = 10 // HIT\n"
        "const RETRIES: number = 10; // HIT\n"
        "class A { RETRIES = 10 } // HIT\n"
        "class B { private readonly RETRIES = 10 } // HIT\n"
        "RETRIES = 3\n",
    ),
    ("a.ts", "new Error($$$)", 'throw new Error("a") // HIT\nError(1)'),
    ("a.ts", "enum $E { $$$ }", "enum A {B, C} // HIT"),
    ("a.tsx", "dangerouslySetInnerHTML={$X}", "x = <a dangerouslySetInnerHTML={b} /> // HIT"),
    ("a.tsx", "<img $$$ />", 'x = <img a="1" b /> // HIT\ny = <br/>'),
    (
        "a.go",
        "fmt.Println($$$)",
        "package a\n"
        "func f() {\n"
        "fmt.Println(a) // HIT\n"
        'fmt.Println("a", b) // HIT\n'
        "fmt.Println() // HIT\n"
        "// fmt.Println(a)\n"
        "defer fmt.Println(1) // HIT\n"
        "fmt.Printf(a)\n"
        "}\n",
    ),
    (
        "a.go",
        "fmt.Println($A)",
        'package a\nfunc f() {\nfmt.Println(a) // HIT\nfmt.Println("a", b)\n}',
    ),
    (
        "a.go",
        "retries = 10",
        "package a\n"
        "const retries = 10 // HIT\n"
        "var retries int = 10 // HIT\n"
        "func f() {\n"
        "retries := 10 // HIT\n"
        "retries = 10 // HIT\n"
        "retries = 3\n"
        "}\n",
    ),
    (
        "a.go",
        "InsecureSkipVerify: true",
        "package a\n"
        "var c = tls.Config{InsecureSkipVerify: true} // HIT\n"
        "var d = T{InsecureSkipVerify: false}\n",
    ),
    ("a.go", "go $F($$$)", "package a\nfunc f() {\ngo g(1) // HIT\ng(1)\n}"),
    (
        "a.go",
        'import "unsafe"',
        'package a\nimport "unsafe" // HIT\nimport (\n"os"\n"unsafe" // HIT\n)',
    ),
    (
        "a.rs",
        "$X.unwrap()",
        "fn f() {\nlet a = b().unwrap(); // HIT\n// a.unwrap()\na.unwrap_or(1);\n}",
    ),
    ("a.rs", "println!($$$)", 'fn f() {\nprintln!("a {}", b); // HIT\nprint!("a");\n}'),
    ("a.rs", "unsafe { $$$ }", "fn f() {\nunsafe { a(); b() } // HIT\n}"),
    ("a.rs", "RETRIES = 10", "pub const RETRIES: u32 = 10; // HIT\nconst RETRIES: u32 = 3;"),
    (
        "a.rs",
        "mem::transmute($$$)",
        "fn f() {\nmem::transmute(a); // HIT\nmem::transmute::<A,B>(a); // HIT\n}",
    ),
    ("a.rs", "#[allow($$$)]", "#[allow(dead_code)] // HIT\nfn f() {}"),
    (
        "A.java",
        "System.out.println($$$)",
        "class A { void f() {\n"
        'System.out.println("a"); // HIT\n'
        "// System.out.println(1);\n"
        "System.err.println(1);\n"
        "}}\n",
    ),
    (
        "A.java",
        "throw new RuntimeException($$$)",
        "class A { void f() {\nthrow new RuntimeException(e); // HIT\n}}",
    ),
    (
        "A.java",
        "catch ($T $E) {}",
        "class A { void f() {\n"
        "try {a();} catch (E e) {} // HIT\n"
        "try {a();} catch (E e) {b();}\n"
        "}}\n",
    ),
    ("A.java", "@Ignore", "class A {\n@Ignore // HIT\nvoid f() {}}"),
    ("A.java", "import java.util.Date", "import java.util.Date; // HIT\nimport java.util.List;"),
    ("A.java", "RETRIES = 10", "class A {\nstatic final int RETRIES = 10; // HIT\n}"),
    ("A.java", "if ($C) { $$$ }", "class A { void f() {\nif (a) { b(); c(); } // HIT\n}}"),
    (
        "a.kt",
        "println($$$)",
        'fun f() {\nprintln("a") // HIT\n// println(1)\nval s = "println(1)"\n}',
    ),
    ("a.kt", "$X!!", "fun f() {\nval a = b!! // HIT\n}"),
    ("a.kt", "GlobalScope.launch { $$$ }", "fun f() {\nGlobalScope.launch { a() } // HIT\n}"),
    (
        "a.kt",
        "RETRIES = 10",
        "const val RETRIES = 10 // HIT\ninternal val RETRIES: Int = 10 // HIT\nval RETRIES = 3\n",
    ),
    (
        "a.c",
        "strcpy($$$)",
        "char *strcpy(char *, char *);\n"
        "void f() {\n"
        "strcpy(a, b); // HIT\n"
        "if(strcpy(a,b)) g(); // HIT\n"
        "/* strcpy(a,b) */\n"
        "strncpy(a,b,1);\n"
        "}\n",
    ),
    ("a.c", "free($P)", "void f() {\nfree(a); // HIT\nfree(a->b); // HIT\n}"),
    ("a.c", "goto $L", "void f() {\ngoto out; // HIT\n}"),
    ("a.c", "#include <assert.h>", "#include <assert.h> // HIT\n#include <a.h>\n"),
    ("a.c", "RETRIES = 10", "#define RETRIES 10 /* HIT */\n#define RETRIES 3\n"),
    ("a.c", "RETRIES = 10", "static const int RETRIES = 10; // HIT\n"),
    ("a.c", "if ($C) { $$$ }", "void f() {\nif (a) { b(); c(); } // HIT\n}"),
    ("a.h", "strcpy($$$)", "static inline void f() {\nstrcpy(a, b); // HIT\n}"),
    (
        "a.cpp",
        "std::system($$$)",
        'void f() {\nstd::system(a); // HIT\nint r = std::system("a"); // HIT\n}',
    ),
    ("a.cpp", "using namespace std", "using namespace std; // HIT\nusing namespace a;"),
    ("a.cpp", "new $T($$$)", "void f() {\nauto a = new A(1); // HIT\n}"),
    (
        "a.cs",
        "Console.WriteLine($$$)",
        'class A { void F() {\nConsole.WriteLine("a"); // HIT\n// Console.WriteLine(1);\n}}',
    ),
    ("a.cs", "$T.Result", "class A { void F() {\nvar a = G().Result; // HIT\n}}"),
    (
        "a.cs",
        "DateTime.Now",
        "class A { void F() {\nvar a = DateTime.Now; // HIT\nvar b = DateTime.UtcNow;\n}}",
    ),
    ("a.cs", "Retries = 10", "class A {\nconst int Retries = 10; // HIT\n}"),
    ("a.rb", "system($$$)", 'system("a") # HIT\nsystem "a", b # HIT\n# system(1)\nx = "system(1)"'),
    (
        "a.rb",
        "$X.update_all($$$)",
        "a.update_all(b: 1) # HIT\na&.update_all b # HIT\na.update_all # HIT",
    ),
    ("a.rb", "binding.pry", "binding.pry # HIT\nbinding.irb"),
    ("a.rb", "puts $$$", "puts 1 # HIT\nputs(1) # HIT"),
    ("a.rb", "rescue Exception", "begin\na\nrescue Exception # HIT\nb\nend"),
    ("a.php", "var_dump($$$)", '<?php\nvar_dump($a); // HIT\n// var_dump(1);\n$s = "var_dump(1)";'),
    ("a.php", "$_GET[$K]", '<?php\n$a = $_GET["a"]; // HIT\n$b = $c["_GET"];'),
    ("a.php", "$_GET", '<?php\n$a = $_GET["a"]; // HIT\n$b = $c["_GET"];'),
    ("a.php", "$DB->query($$$)", "<?php\n$this->db->query($a); // HIT\n$a->b();"),
    ("a.php", "echo $X", "<?php\necho $a; // HIT\n"),
    ("a.go", 'mode = "x"', 'package a\nconst mode = "x" // HIT\nconst mode = "y"'),
    ("a.py", "mode = 'x'", 'f(mode="x") # HIT\nf(mode="y")\nf(a=mode)\nf(amode="x")'),
    ("a.py", "'verify': False", 'x={"verify": False} # HIT'),
    ("a.py", "timeout = $N", "f(timeout=1) # HIT\ndef f(timeout): pass\ntimeout: int"),
    ("a.rb", "validate: false", "save(validate: false) # HIT\nsave(validate: true)"),
    (
        "a.php",
        "$retries = 10",
        "<?php\n$retries = 10; // HIT\nclass A { private int $retries = 10; } // HIT",
    ),
    ("a.cpp", "retries = 10", "struct A { int retries = 10; }; // HIT"),
    ("a.js", "RETRIES = 10", "const RETRIES = 10 // HIT"),
    ("a.rs", "retries: 10", "fn f(){ C{retries: 10} } // HIT"),
    ("a.yml", "text:retries: 10", "retries: 10 # HIT\nretries: 3"),
    ("a.yml", "regex:^uses: \\S+@main", "uses: a@main # HIT\n uses: a@main"),
]


def test_patterns_match_code_and_no_comments_strings_or_lookalikes():
    for path, pattern, text in SAMPLES:
        wanted = [number for number, line in enumerate(text.split("\n"), 1) if "HIT" in line]
        found = patterns.parse(pattern).find(SearchedFile(path, f"{text}\n"))
        assert [match.span.first for match in found] == wanted, (path, pattern)


@pytest.mark.parametrize("code", ["f(", "f(a))", "f(); g()", "// TODO", "'$HOME/x'", "get_$X()"])
def test_what_would_silently_match_nothing_is_no_pattern(code):
    for language in ("python", "typescript", "go", "c", "java"):
        assert not patterns.parse(code).reads(language), language


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [
        ("$A", "only wildcards"),
        ("text:", "empty"),
        ("regex:a*", "matches empty text"),
        ("regex:(a", "missing \\)"),
        ("regex:(?<!a)b", "cannot be used"),
        ("f(" + "$$$, a, " * 6 + ")", "at most 5 times"),
        ("a" * 1001, "at most 1,000"),
    ],
)
def test_a_useless_pattern_is_refused(pattern, problem):
    with pytest.raises(UsageError, match=problem):
        patterns.parse(pattern)


def test_no_search_runs_away(monkeypatch):
    assert patterns.parse("regex:(a+)+$").find(SearchedFile("a.txt", "a" * 100_000 + "!")) == []
    call = patterns.parse("f($$$)")
    with pytest.raises(UnsearchableError, match="minified"):
        call.find(SearchedFile("a.js", "f(a);" * 2000))
    with pytest.raises(UnsearchableError, match="nests too deeply"):
        call.find(SearchedFile("a.py", "f(" * 600 + ")" * 600))
    monkeypatch.setattr(patterns, "MAX_SECONDS", -1)
    with pytest.raises(UnsearchableError, match="takes over"):
        call.find(SearchedFile("a.py", "f(a)"))


@pytest.mark.parametrize(
    ("path", "text", "is_allowed"),
    [
        ("a.py", "x\nf()  # brain-allow: only for POSIX", True),
        ("a.py", "# brain-allow: only for POSIX\nf()", True),
        ("a.py", "x  # brain-allow: about x\nf()", False),
        ("a.py", "x\nf()  # brain-allow:", False),
        ("a.py", "x\nf('# brain-allow: in a string')", False),
        ("a.c", "int x;\nint y = f(); /* brain-allow: */", False),
        ("a.rs", "// brain-allow: 必要\nfn f() {}", True),
        ("a.html", "<!-- brain-allow: old browsers -->\n<font>", True),
        ("a.yml", "x:\ny: brain-allow: no comment", False),
    ],
)
def test_only_a_comment_with_a_reason_allows_a_line(path, text, is_allowed):
    assert SearchedFile(path, text).allows(Span(2, 2)) == is_allowed
