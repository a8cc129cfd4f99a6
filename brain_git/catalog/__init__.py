"""A disposable cache of what the brain's files say, so that work follows the change."""
