"""Search of pages and commits: one tokenizer, one scorer, and their SQL."""
