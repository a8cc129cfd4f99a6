"""What package managers' manifests declare and their lock files resolve."""
