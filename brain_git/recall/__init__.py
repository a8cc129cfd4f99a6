"""Getting knowledge back out of a brain."""
