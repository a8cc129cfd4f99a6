"""Pages, the wiki and the diary."""
