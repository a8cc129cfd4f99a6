"""A page's Markdown as HTML. Nothing in it runs, and nothing is loaded from the network."""
