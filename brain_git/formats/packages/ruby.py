"""Gemfile, gemspecs and Gemfile.lock. Ruby is never run, so only literal names are seen."""

import re
from collections.abc import Iterator

from brain_git.formats.packages.model import Declared, Ecosystem, Locked, exact

_GEM = re.compile(
    r"""^[ \t]*+(?:gem|\w++\.add_(?:runtime_|development_)?dependency)[ \t(]*+["']([\w.-]++)["']"""
    r"""(?:,\s*+["']([^"'\n]*+)["'])?([^#\n]*+)""",
    re.M,
)
# A platform may follow the version, as in `nokogiri (1.16.0-x86_64-linux)`.
_SPEC = re.compile(r" {4}([\w.-]+) \(([^)-]+)")


def manifest(text: str) -> Iterator[Declared]:
    for name, spec, rest in _GEM.findall(text):
        if not re.search(r"\bpath:|:path\b", rest):
            yield Declared(name, exact(spec, "=?"))


def lock(text: str) -> Iterator[Locked]:
    section = ""
    for line in text.split("\n"):
        if line[:1].isalpha():
            section = line.strip()
        elif spec := _SPEC.match(line):
            yield Locked(spec[1], None if section == "PATH" else spec[2])


ECOSYSTEM = Ecosystem(
    "ruby",
    {"Gemfile": manifest, "gems.rb": manifest, "*.gemspec": manifest},
    {"Gemfile.lock": lock, "gems.locked": lock},
)
