"""Which files are the brain's, views of them, and the cache behind questions about all of them."""
