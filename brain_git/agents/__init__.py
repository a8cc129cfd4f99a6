"""Coding agents: their instructions and settings, and what their hooks are told."""
