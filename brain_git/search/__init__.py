"""Search of pages and commits: the indexes, their SQL, and the order of the hits."""
