"""The paths, symbols and scripts that a Markdown text names, each with its sentence."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

Kind = Literal["path", "symbol", "make", "npm"]

_LONGEST_LINE = 4000
_LEAD_LENGTH = 200
"""How many characters before a name are searched for `_UNSURE_NEXT`."""
_HTML_COMMENT = r"(?ms)^[ \t]*<!--.*?(?:-->|\Z)"
_ENDINGS = (
    "astro bash bat c cc cfg cjs cmake conf cpp cs csproj css csv cts cxx dart ex exs go gradle "
    "graphql h hpp hs html ini java jinja js json jsonc jsx kdl kt kts lock lua md mdc mdx mjs mk "
    "mod mts nix php pkl pl proto ps1 py pyi rb rs rst scala scss sh sql svelte swift tf toml tpl "
    "ts tsx txt vue xml yaml yml zig"
)
_FILE = rf".*\.(?:{_ENDINGS.replace(' ', '|')})|\.\w[\w.-]+|[A-Z][a-z]+file"
_COMMAND_BLOCKS = ("", "bash", "console", "fish", "powershell", "sh", "shell", "text", "txt", "zsh")
_MAY_NAME = r"[`/]|\.\w|~~~"
_FENCE = r"[ \t>]*+(?:[-*+] +|\d+[.)] +)?(?P<marks>```++|~~~++)[ \t]*+(?P<language>[^\s`]*+)[^`]*+$"
_STARTS_A_BLOCK = r"[ \t>]*+(?:[-*+] |\d+[.)] |#|\|)"
_SPAN = r"(?<!`)(`++)(.+?)(?<!`)\1(?!`)"
_SENTENCE_END = r"(?i)(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!\betc)[.!?;](?=\s)"
_SYMBOL = r"[@&*]?([A-Za-z_$][\w$]*+(?:(?:\.|::|#|->)[A-Za-z_$][\w$]*+)*+)!?(?:<.*>)?(\([^()]*\))?"
_MAKE = r"(?:^|[;&|(] ?)\s*(?:\$ )?(?:\w+=\S+ )*make +(?!sure |an? |the |it )([^;&|#>)]+)"
_NPM = r"(?:^|[\s;&|(])(npm|pnpm|yarn|bun) +([^;&|#>)]+)"
_PACKAGES = r"\b(?:npm|pnpm|yarn|bun|brew) +(?:i|install|add) [^;&|]*|\b(?:npx|bunx|uvx) +\S+"
_TAKES_A_VALUE = ("-C", "-f", "-F", "-w", "--cwd", "--dir", "--filter", "--prefix", "workspace")
_NO_FOLDER = r"(?i)\b(?:command|endpoint|route|skill|url)s?\b"
"""In a sentence with such a word, `/name` is no folder."""
_CLAUSE_END = r"\b(?:because|since|so that|while|although)\b|, so\b"
_PAST = (
    r"(?i)\b(?:was|were|had|former(?:ly)?|previous(?:ly)?|originally|historically|in the past"
    r"|no longer|any ?more|(?<=[\w`] )used to|(?:we|they|once) used|lived|removed|deleted|dropped"
    r"|renamed|replaced|replaces(?= `)|moved|migrated|retired|superseded|gone|the old"
    r"|(?:until|before) v?\d+|re-?introduce|bring back)\b"
)
_NOT_PAST = (
    r"(?i)\b(?:if|when|whenever|unless|whether)\b[^,]*"
    r"|\b(?:is|are|be|gets?) (?:used|(?:removed|deleted|dropped|moved) by)\b"
)
_PAST_HEADING = r"(?i)#+ +(?:history|change ?log|timeline|recent changes|removed)\W*$"
_UNSURE = (
    r"(?i)\b(?:examples?|instance|rejected|considered|alternatives?|would|could|might|will|yet"
    r"|plan(?:ned|s)?|propos\w+|todo|future|upstream|their|external|third.party|generated)\b"
    r"|https?:|(?-i:\b[A-Z]\w+['\u2019]s\b)"
)
_UNSURE_NEXT = (
    r"(?i)\b(?:e\.g|such as|like|unlike|say|never|not|no|nor|don.t|avoid|without|instead of"
    r"|rather than|new|creates?|add|generates?|if|optional)\b(?:\W+\w+){0,4}\W*$"
    r"|\b(?:writes?|written|saved?s?|outputs?)(?: (?:in)?to)?\W*$|\w['\u2019]s(?: own)?\W*$"
)
"""What makes the name that follows it unsure."""


class Name(NamedTuple):
    kind: Kind
    text: str
    """A symbol's is one word: `Queue.retry` names two. A folder's has no slash at its end."""

    def __str__(self) -> str:
        if self.kind in ("make", "npm"):
            noun = {"make": "make target", "npm": "script"}[self.kind]
            return f"the {noun} `{self.text}`"
        return f"`{self.text}`"


class Mention(NamedTuple):
    name: Name
    written: str
    """The code span or the word that it is in."""
    line: int
    sentence: str
    is_unsure: bool
    """Whether it may be an example, a plan, a thing to avoid, or another project's."""


class _Passage(NamedTuple):
    """A paragraph, an item of a list, or one line of a block of commands."""

    line: int
    text: str
    is_code: bool


class _Placed(NamedTuple):
    """A name, the code span or word that it is in, and where that starts in its sentence."""

    name: Name
    written: str
    start: int


def may_name(text: str) -> bool:
    """Whether a text has a character without which it names no code. It is quick to ask."""
    return bool(re.search(_MAY_NAME, text))


def find(text: str) -> Iterator[Mention]:
    """The names in a text with LF line ends, but for those in sentences about the past."""
    if not may_name(text):
        return
    for passage in _passages(text):
        if passage.is_code:
            yield from _in_command_line(passage)
        else:
            yield from _in_paragraph(passage)


def _in_command_line(passage: _Passage) -> Iterator[Mention]:
    """The names in one line of a block of commands. It may be run in any folder."""
    command = passage.text.strip()
    for name in _in_command(command):
        is_unsure = name.kind == "path" or "cd " in command
        yield Mention(name, command, passage.line, command, is_unsure)


def _in_paragraph(passage: _Passage) -> Iterator[Mention]:
    """The names in each sentence of a paragraph or an item."""
    prose = _without_code(passage.text.replace("\n", " "))
    ends = [found.end() for found in re.finditer(_SENTENCE_END, prose)]
    for start, end in pairwise([0, *ends, len(passage.text)]):
        line = passage.line + passage.text.count("\n", 0, start)
        yield from _in_sentence(passage.text[start:end], line)


def is_file_name(word: str) -> bool:
    """Whether a word looks like the name of a file, by how it ends."""
    return bool(re.fullmatch(_FILE, posixpath.basename(word)))


def _passages(text: str) -> list[_Passage]:
    """Split a text into paragraphs, items and commands, without comments, code and history."""
    text = re.sub(_HTML_COMMENT, lambda comment: "\n" * comment[0].count("\n"), text)
    passages: list[_Passage] = []
    open_fence = None
    is_history = False
    may_continue = False  # Whether the next line can belong to the last passage.
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > _LONGEST_LINE:
            continue
        fence = re.match(_FENCE, line)
        if open_fence:
            if fence and _closes(fence, open_fence):
                open_fence = None
            elif open_fence["language"].lower() in _COMMAND_BLOCKS and not is_history:
                passages.append(_Passage(number, line, is_code=True))
            continue
        open_fence = fence
        is_heading = line.startswith("#")
        if is_heading:
            is_history = bool(re.match(_PAST_HEADING, line))
        if open_fence or is_history or not line.strip():
            may_continue = False
        elif may_continue and not re.match(_STARTS_A_BLOCK, line):
            passages[-1] = passages[-1]._replace(text=f"{passages[-1].text}\n{line}")
            may_continue = len(passages[-1].text) < _LONGEST_LINE
        else:
            passages.append(_Passage(number, line, is_code=False))
            may_continue = not is_heading
    return passages


def _closes(fence: re.Match[str], opening: re.Match[str]) -> bool:
    """Whether a fence ends the code block that another opened."""
    return fence["marks"].startswith(opening["marks"]) and not fence["language"]


def _in_sentence(sentence: str, line: int) -> Iterator[Mention]:
    """The names in a sentence's code spans, and the paths in its links and its plain words."""
    if not re.search(_MAY_NAME, sentence):
        return
    flat = sentence.replace("\n", " ")
    prose = _without_code(flat)
    shown = " ".join(flat.split()).lstrip("-+#> ").removeprefix("* ")
    for name, written, start in [*_in_code_spans(flat), *_files_in_prose(prose)]:
        if not _is_past(prose, start):
            lead = prose[max(start - _LEAD_LENGTH, 0) : start]
            is_unsure = bool(re.search(_UNSURE, prose) or re.search(_UNSURE_NEXT, lead))
            yield Mention(name, written, line + sentence.count("\n", 0, start), shown, is_unsure)


def _in_code_spans(sentence: str) -> Iterator[_Placed]:
    """The names in a sentence's code spans, but for a route's `/name` and a package's `@name`."""
    for span in re.finditer(_SPAN, sentence):
        code = span[2].strip()
        if code.startswith("/") and not is_file_name(code) and re.search(_NO_FOLDER, sentence):
            continue
        if code.startswith("@") and "package" in sentence:
            continue
        for name in _in_span(code):
            yield _Placed(name, code, span.start())


def _files_in_prose(prose: str) -> Iterator[_Placed]:
    """The paths of files among the words and links of a sentence whose code is blanked."""
    for word in re.finditer(r"[^\s()\[\]*\"'`|,]+", prose):
        path = _as_path(word[0]) if "." in word[0] else None
        if path and is_file_name(path):
            yield _Placed(Name("path", path), word[0], word.start())


def _is_past(sentence: str, offset: int) -> bool:
    """Whether the clause around a place in a sentence tells of the past."""
    before = re.split(_CLAUSE_END, sentence[:offset])[-1]
    after = re.split(_CLAUSE_END, sentence[offset:])[0]
    return bool(re.search(_PAST, re.sub(_NOT_PAST, "", before + after)))


def _without_code(text: str) -> str:
    """The text with its code spans blanked, and everything in its place."""
    return re.sub(_SPAN, lambda span: f"`{' ' * (len(span[0]) - 2)}`", text)


def _in_span(code: str) -> list[Name]:
    """What a code span names: a path, a symbol, both as in `a.py::run`, or a command's names."""
    file, *inside = re.split(r"::?|#", code, maxsplit=1)
    path = _as_path(file)
    if path:
        return [Name("path", path), *_symbols("".join(inside))]
    return _symbols(code) or _in_command(code)


def _symbols(code: str) -> list[Name]:
    """The names in code that is only a symbol or a call: `a.b()` gives `a` and `b`."""
    symbol = re.fullmatch(_SYMBOL, code)
    if not symbol:
        return []
    return [Name("symbol", word) for word in re.findall(r"\w+", symbol[1])]


def _in_command(command: str) -> list[Name]:
    """The scripts that a command runs, and the paths among its words."""
    command = re.split(r"(?:^|\s)#\s", command)[0]
    names = []
    for make in re.finditer(_MAKE, command):
        names += [Name("make", word) for word in _operands(make[1])]
    for npm in re.finditer(_NPM, command):
        program, arguments = npm.groups()
        script = _script(program, _operands(arguments))
        if script:
            names.append(Name("npm", script))
    for word in re.split(r"[\s\"'=,;|&]+", re.sub(_PACKAGES, "", command)):
        path = _as_path(word)
        if path and not word.startswith("/"):
            names.append(Name("path", path))
    return names


def _operands(arguments: str) -> list[str]:
    """The words of a command that are neither options, their values, nor variables."""
    operands = []
    for before, word in pairwise(["", *arguments.split()]):
        if before in _TAKES_A_VALUE or word in _TAKES_A_VALUE:
            continue
        if re.fullmatch(r"[A-Za-z_][\w:.-]*", word):
            operands.append(word)
    return operands


def _script(program: str, operands: list[str]) -> str | None:
    """The script that a package manager is told to run, if any."""
    if not operands:
        return None
    command, *rest = operands
    if command in ("run", "run-script"):
        return rest[0] if rest and not is_file_name(rest[0]) else None
    if program == "npm":
        return command if command in ("start", "stop", "test") else None
    # The others run a script by its name alone, unless they have a command of that name.
    built_in = ["add", "install", "publish", "remove", "update"]
    if program == "bun":
        built_in += ["build", "test"]
    if command in built_in or is_file_name(command):
        return None
    return command


def _as_path(word: str) -> str | None:
    """The path in a repository that a word may spell, if any. A glob gives its first folders."""
    if "://" in word:
        return None
    word = _trimmed(word)
    if not re.fullmatch(r"[\w.@+/\[\]()-]+", word) or word.startswith("-"):
        return None
    if "/" not in word and not is_file_name(word):
        return None
    path = re.sub(r"^(?:\.{0,2}/)+", "", posixpath.normpath(word))
    return path if path.strip(".") else None


def _trimmed(word: str) -> str:
    """A path without its `:line`, the punctuation around it, and all from a wildcard's name on."""
    word = re.split(r"[:#]", word)[0]
    word = word.replace("\\", "/").removeprefix("@").removesuffix("...")
    if word.count("(") != word.count(")"):
        word = word.strip("().")
    wildcard = re.search(r"[*?{<$]", word)
    if wildcard:
        word = word[: word.rfind("/", 0, wildcard.start()) + 1]
    if not word.endswith(".."):
        word = word.rstrip(".")
    return word
