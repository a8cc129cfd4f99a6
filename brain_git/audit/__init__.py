"""The commands that run the checks (`doctor`, `ci`, `verify`, the commit hook) and that mend what
they find (`doctor --fix`, `commit`, `redact`). The rules themselves are in `rules/`.
"""
