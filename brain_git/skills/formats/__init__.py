"""The files that only skills and their registries have."""
