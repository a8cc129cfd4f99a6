# Where skills come from. Registries are searched in order, and the built-in one last.
# Add one with `git brain registry add NAME SOURCE`.

registries: []
