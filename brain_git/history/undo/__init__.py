"""Taking an operation back with a new commit. It works from files, whoever wrote them."""
