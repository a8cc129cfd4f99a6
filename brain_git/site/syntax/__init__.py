"""Markdown as Obsidian reads it: the rules that CommonMark and its plugins lack.

The parser knows no other page. `markdown/` gives its tokens their addresses and their HTML.

A rule returns whether it matched. With `silent`, it is only asked, and must add no token.
"""
