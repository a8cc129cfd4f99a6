"""Reading a script for the hosts, programs, keys and outside files that its code names.

Nothing is run. Comments and docstrings do not count. A name that is put together while the script
runs cannot be seen, and is reported as that.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

from brain_git.code import symbols

AT_RUN_TIME = "(chosen at run time)"

_PARSED = ("bash", "python", "javascript", "typescript", "tsx", "ruby", "php")
_SHELL_ENDINGS = (".sh", ".bash", ".zsh")
_SHELL_LINE = r"#!.*\b(?:ba|z|da|k)?sh\b"
_QUOTE = r"""[rbf]?["'`]"""
_HOST = r"((?:[\w-]+\.)+[\w-]+|localhost)"
_HOSTS = (
    rf"(?i)\b(?:https?|wss?|s?ftp|ssh|git)://(?:[^\s/@\"'`]{{1,200}}@)?{_HOST}",
    rf"(?:Connection|connect|create_connection|SMTP|SMTP_SSL|IMAP4_SSL|FTP)\(+\s*{_QUOTE}{_HOST}",
    rf"\bhost(?:name)?\s*[=:]\s*{_QUOTE}{_HOST}",
    rf"\b(?:ssh|scp|sftp|rsync|git clone)\b[^\n@]{{0,200}}@{_HOST}",
    rf"\b(?:curl|wget|nc|ncat|telnet|ssh) +(?:-[a-zA-Z]*[^\WoOdT] +)*{_HOST}",
    rf"/dev/(?:tcp|udp)/{_HOST}",
)
_NAMESPACES = """
    www.w3.org purl.org schemas.openxmlformats.org schemas.microsoft.com ns.adobe.com
    json-schema.org schema.org openoffice.org
"""
"""Their addresses name XML and JSON vocabularies, and nothing is fetched from them."""
_REQUEST = (
    r"\b(?:requests|httpx|axios|https?)\.(?:get|post|put|patch|delete|request)\(|\burlopen\("
    r"|(?<![\w.])fetch\(|\b(?:curl|wget|Invoke-WebRequest|Invoke-RestMethod) "
)

_STARTS_A_PROGRAM = (
    r"\bsubprocess\.(?:run|call|check_call|check_output|Popen|getoutput|getstatusoutput)"
    r"|\bos\.(?:system|popen|exec[lv]p?e?)|\bcreate_subprocess_(?:exec|shell)"
    r"|\b(?:child_process['\")]*|cp|Bun)\.(?:exec|spawn)(?:File)?(?:Sync)?|\bDeno\.Command"
    r"|(?<![\w.])(?:(?:exec|spawn)(?:File)?(?:Sync)?|execa|system|shell_exec|Popen|check_output)"
)
_PROGRAM = rf"[\s\[(]*(?:{_QUOTE}([\w./+-]+)(?=[\s\"'`])|(sys\.executable|process\.execPath))"
"""The start of such a call's arguments: a quoted program, or else the script's own interpreter."""
_THROUGH_A_HELPER = r"""(?<![\w.])_?run(?:_cmd|_command)?\(\s*\[\s*["']([a-z][\w.+-]*)["']"""
"""A command that is handed to a function of the script's own, as in `run(["git", "log"])`."""
_LOOK_BACK = 2000
"""Characters before a call in which its variable is looked for."""
_ARGUMENT_LENGTH = 200
_INTERPRETERS = {"sys.executable": "python", "process.execPath": "node"}
_WRAPPERS = frozenset({"sudo", "exec", "env", "nohup", "xargs", "time", "timeout", "command"})
_BUILT_IN = """
    . : [ [[ alias break builtin cd command continue declare disown echo exec exit export false
    getopts hash let local mapfile popd printf pushd pwd read readarray readonly return set shift
    shopt test time trap true type ulimit umask unset wait
"""

_VARIABLE = r"([A-Za-z_]\w*)"
_KEYS = (
    rf"(?:\benviron|\bENV|\$_ENV|\b(?:process|Deno|Bun)\.env)(?:\[|\.(?:get|fetch|pop)\()"
    rf"\s*{_QUOTE}{_VARIABLE}",
    rf"\b[gG]etenv\(\s*{_QUOTE}{_VARIABLE}",
    rf"\b(?:process|Bun|import\.meta)\.env\.{_VARIABLE}\b(?!\()",
    rf"(?i)\$env:{_VARIABLE}",
    r"""["'/ ](\.env)(?![\w-])""",
)
_UNPACKED_KEYS = r"\{([\w\s,]{1,500})\}\s*=\s*process\.env\b"
_COMPUTED_KEY = r"(?:\benviron(?:\[|\.get\()|\bgetenv\(|\bprocess\.env\[)\s*[A-Za-z_]\w+"
_LOADS_DOTENV = r"\bload_dotenv\(|\bdotenv(?:/config|['\")]*\.config\()"
_EVERYDAY_VARIABLES = (
    r"HOME|PATH|PWD|OLDPWD|USER|SHELL|TERM|LANG|TMPDIR|IFS|RANDOM|SECONDS|LINENO|OSTYPE|REPLY"
    r"|E?UID|PPID|OPTARG|OPTIND|PIPESTATUS|FUNCNAME|BASH\w*|CLAUDE_PLUGIN_ROOT|CLAUDE_PROJECT_DIR"
)

_PATH = r"(?:[\w.@+/\\-]|(?<=Application) (?=Support))*"
_HOME = r"(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%|%APPDATA%)"
_OUTSIDE = (
    rf"(?<![\w/.])(?<!from [\"'])({_HOME}\"?[/\\]{_PATH})",
    rf"(?<![^\s\"'`=<(])(/(?:etc|home|Users|root|var|opt|proc|mnt|Library|private)/{_PATH})",
    rf"{_QUOTE}([A-Z]:\\{_PATH})",
)
_FROM_HOME = (
    r"""(?:Path\.home\(\)|homedir\(\)|expanduser\(["']~["']\)|Dir\.home|env\.HOME\b"""
    r"""|environ\[["']HOME["']\])((?:\s*(?:[/,+]|\.joinpath\()\s*["'][^"'\n]+["'])*)"""
)


class Use(NamedTuple):
    """Something outside a script that its code names."""

    kind: str
    """`host`, `program`, `key` or `file`."""
    name: str
    line: int


def uses(path: str, text: str) -> list[Use]:
    """What a script's code names, in the order of its lines."""
    language = _language(path, text)
    found: list[Use] = []
    if language and language in _PARSED:
        root = SgRoot(text, language).root()
        code = _without_comments(text, root)
        if language == "bash":
            found += _shell_programs(root)
            found += _shell_keys(root)
    else:
        code = re.sub(r"(?m)^[ \t]*#.*", "", text)
    found += _hosts(code)
    found += _programs(code)
    found += _keys(code)
    found += _files(code)
    return sorted(found, key=lambda use: use.line)


def _language(path: str, text: str) -> str | None:
    """A script's language, by its ending or its `#!` line."""
    if path.lower().endswith(_SHELL_ENDINGS) or re.match(_SHELL_LINE, text):
        return "bash"
    return symbols.language_of(path, text.encode())


def _without_comments(text: str, root: SgNode) -> str:
    """A script with its comments and docstrings taken out, and its lines where they were."""
    remarks = root.find_all(kind="comment")
    if root.kind() == "module":
        for statement in root.find_all(kind="expression_statement"):
            if _is_docstring(statement):
                remarks.append(statement)
    pieces = []
    position = 0
    for remark in sorted(remarks, key=lambda node: node.range().start.index):
        span = remark.range()
        pieces.append(text[position : span.start.index])
        pieces.append("\n" * remark.text().count("\n"))
        position = span.end.index
    return "".join(pieces) + text[position:]


def _is_docstring(statement: SgNode) -> bool:
    """Whether a Python statement is only a string, with no code in it."""
    kinds = [child.kind() for child in statement.children()]
    return kinds == ["string"] and not statement.find(kind="interpolation")


def _matches(pattern: str, code: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each match of a pattern, with the number of its line."""
    line = 1
    position = 0
    for match in re.finditer(pattern, code):
        line += code.count("\n", position, match.start())
        position = match.start()
        yield match, line


def _hosts(code: str) -> list[Use]:
    """The hosts that code names. If it names none and makes a request, one unknown host."""
    found = []
    for pattern in _HOSTS:
        for match, line in _matches(pattern, code):
            host = match[1].lower()
            if host not in _NAMESPACES.split():
                found.append(Use("host", host, line))
    if found:
        return found
    request = next(_matches(_REQUEST, code), None)
    if not request:
        return []
    _, line = request
    return [Use("host", AT_RUN_TIME, line)]


def _programs(code: str) -> Iterator[Use]:
    """The program of each call that starts one."""
    for call, line in _matches(rf"(?:{_STARTS_A_PROGRAM})\(", code):
        named = re.match(_PROGRAM, _argument_at(code, call.end()))
        if named:
            program, interpreter = named.groups()
            yield Use("program", program or _INTERPRETERS[interpreter], line)
        else:
            yield Use("program", AT_RUN_TIME, line)
    if re.search(_STARTS_A_PROGRAM, code):
        for match, line in _matches(_THROUGH_A_HELPER, code):
            yield Use("program", match[1], line)


def _argument_at(code: str, start: int) -> str:
    """The code that begins with a call's first argument or, for a variable, its latest value."""
    argument = code[start : start + _ARGUMENT_LENGTH]
    variable = re.match(r"\s*(\w+)\s*[,)]", argument)
    if not variable:
        return argument
    before = code[max(0, start - _LOOK_BACK) : start]
    assignment = rf"\b{variable[1]} ?= ?(?=((?s:.{{1,{_ARGUMENT_LENGTH}}})))"
    values: list[str] = re.findall(assignment, before)
    return values[-1] if values else argument


def _shell_programs(root: SgNode) -> Iterator[Use]:
    """The commands of a shell script, without its own functions and the shell's built-ins."""
    own = set(_BUILT_IN.split())
    for function in root.find_all(kind="word", inside={"kind": "function_definition"}):
        own.add(function.text())
    for name in root.find_all(kind="command_name"):
        words = [name.text()]
        if name.text() in _WRAPPERS:
            words += _wrapped_program(name)
        for word in words:
            program = word.strip("\"'")
            if "$" in posixpath.basename(program):
                yield Use("program", AT_RUN_TIME, _line(name))
            elif program not in own:
                yield Use("program", posixpath.basename(program), _line(name))


def _wrapped_program(wrapper: SgNode) -> list[str]:
    """The program that `sudo` or the like starts: its first word that is no option. Maybe none."""
    for word in wrapper.next_all():
        if not re.match(r"[-\d]|\w+=", word.text()):
            return [word.text()]
    return []


def _shell_keys(root: SgNode) -> Iterator[Use]:
    """The variables in capitals that a shell script reads before it has set them."""
    set_at: dict[str, int] = {}  # The offset from which each variable has a value.
    for node in root.find_all(any=[{"kind": "variable_name"}, {"kind": "word"}]):
        name = node.text()
        parent = node.parent()
        if not parent or not re.fullmatch(r"[A-Z][A-Z0-9_]+", name):
            continue
        if parent.kind() == "variable_assignment" and parent.text().startswith(name):
            set_at.setdefault(name, parent.range().end.index)
        elif _is_loop_or_read(parent):
            set_at.setdefault(name, node.range().end.index)
        elif parent.kind() in ("simple_expansion", "expansion"):
            is_set = name in set_at and set_at[name] <= node.range().start.index
            if not is_set and not re.fullmatch(_EVERYDAY_VARIABLES, name):
                yield Use("key", name, _line(node))


def _is_loop_or_read(statement: SgNode) -> bool:
    """Whether a shell statement is a `for` or a `read`, which set the variables that they name."""
    if statement.kind() == "for_statement":
        return True
    return bool(re.match(r"(?:IFS=\S* )?read ", statement.text()))


def _line(node: SgNode) -> int:
    return node.range().start.line + 1


def _keys(code: str) -> Iterator[Use]:
    """The environment variables that code reads, and any `.env` file."""
    for pattern in _KEYS:
        for match, line in _matches(pattern, code):
            if not re.fullmatch(_EVERYDAY_VARIABLES, match[1]):
                yield Use("key", match[1], line)
    for match, line in _matches(_UNPACKED_KEYS, code):
        for name in re.findall(r"\w+", match[1]):
            yield Use("key", name, line)
    for _, line in _matches(_COMPUTED_KEY, code):
        yield Use("key", AT_RUN_TIME, line)
    for _, line in _matches(_LOADS_DOTENV, code):
        yield Use("key", ".env", line)


def _files(code: str) -> Iterator[Use]:
    """The paths in the user's home and in the system's folders."""
    for pattern in _OUTSIDE:
        for match, line in _matches(pattern, code):
            path = re.sub(r'^\$\{?HOME\}?"?', "~", match[1])
            yield Use("file", path.rstrip("."), line)
    for match, line in _matches(_FROM_HOME, code):
        names = re.findall(r"""["']/?([^"']+)["']""", match[1])
        yield Use("file", "/".join(["~", *names]), line)
