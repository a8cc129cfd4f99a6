"""Keeping history honest: verifying it, and mending it after a hand edit."""
