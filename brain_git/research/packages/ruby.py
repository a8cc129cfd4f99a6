"""Gemfile, gemspecs and Gemfile.lock. Ruby is never run, so only literal names are seen."""

import re
from collections.abc import Iterator

from brain_git.research.packages.ecosystem import Declared, Ecosystem, LockedPackage
from brain_git.research.packages.values import exact

_GEM = re.compile(
    r"""^[ \t]*+(?:gem|\w++\.add_(?:runtime_|development_)?dependency)[ \t(]*+["']([\w.-]++)["']"""
    r"""(?:,\s*+["']([^"'\n]*+)["'])?([^#\n]*+)""",
    re.M,
)
# A platform may follow the version, as in `nokogiri (1.16.0-x86_64-linux)`.
_SPEC = re.compile(r" {4}([\w.-]+) \(([^)-]+)")


def _ruby_manifest(text: str) -> Iterator[Declared]:
    """The gems that a Gemfile or a gemspec names, without local ones."""
    for name, spec, rest in _GEM.findall(text):
        if not re.search(r"\bpath:|:path\b", rest):
            yield Declared(name, exact(spec, "=?"))


def _ruby_lock(text: str) -> Iterator[LockedPackage]:
    """The gems of a Gemfile.lock."""
    section = ""
    for line in text.split("\n"):
        spec = _SPEC.match(line)
        if line[:1].isalpha():
            section = line.strip()
        elif spec:
            yield LockedPackage(spec[1], None if section == "PATH" else spec[2])


RUBY = Ecosystem(
    "ruby",
    {"Gemfile": _ruby_manifest, "gems.rb": _ruby_manifest, "*.gemspec": _ruby_manifest},
    {"Gemfile.lock": _ruby_lock, "gems.locked": _ruby_lock},
)
