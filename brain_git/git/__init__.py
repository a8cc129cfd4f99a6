"""Git: the only code that runs the program or imports pygit2."""
