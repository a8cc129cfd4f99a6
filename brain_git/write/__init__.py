"""From an operation to a commit."""
