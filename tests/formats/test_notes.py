import pytest

from brain_git.formats import links, notes
from brain_git.formats.page import Page

NOTE = """\
---
aliases: Cha, Tè
tags: ["#Hot"]
up: "[[Drinks#Warm|warm]]"
title: "[[Not a link]]"
about: See [[not this]] either
see:
  - "[[A]]"
  - '[b](B%20b.md)'
also: ["[[C]]", "[[D]]"]  # two
---
[![badge](b.svg)](x) #hot #a/b, #茶。 x#no #1 [[#Head]] <i style="color: #fff">
```sh
# a comment #code
```
%% #hidden %%
# All about [[Tea|tea]] and C# ##
"""


@pytest.mark.parametrize("text", [NOTE, "\ufeff" + NOTE.replace("\n", "\r\n")])
def test_what_a_note_is_called_tagged_and_linked_to(text):
    page = Page(text)
    assert notes.first_heading(page) == "All about tea and C#"
    assert notes.aliases(page) == ["Cha", "Tè"]
    assert notes.tags(page) == ["Hot", "a/b", "茶"]
    found = links.in_header(text, page.header.span)
    assert [link.target for link in found] == ["Drinks", "A", "B b.md", "C", "D"]
    assert links.parts_at(text, found[0]) == ("Drinks", "Warm", "", "warm", False)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("# Green tea\n\n```sh\n# boil\n```\n", "Green tea"),
        ("# Set-up\n\n# Steps\n", "2026 tea log"),
        ("# Tea Log\n\n# Steps\n", "Tea Log"),
        ("---\ntitle: Tea\n---\n# Set-up\n\n# Steps\n", "Tea"),
    ],
)
def test_one_of_several_h1s_is_no_title(text, title):
    assert notes.title(Page(text), "2026 tea log") == title


def test_a_no_break_space_may_follow_the_sign():
    assert notes.first_heading(Page("#\n\n#\u00a0Tea\n")) == "Tea"


def test_the_parts_of_an_embed():
    text = "| ![[ Tea #^hot\\|300]] |"
    assert links.parts_at(text, *links.find(text)) == ("Tea", "", "hot", "300", True)
    assert links.parts("#Chapter#Section") == ("", "Section", "", "", False)
