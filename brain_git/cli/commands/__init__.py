"""One module a command, named after it, with the click object as `command`.

Only the module of the command that runs is imported.
"""
