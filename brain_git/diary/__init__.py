"""Dated entries: what happened, and what to look at next."""
