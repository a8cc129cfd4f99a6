"""Content that is out of place, thin, stale or repeated, found without a model."""
