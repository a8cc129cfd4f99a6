"""Skills: registries, the lock, and the operations of a package manager."""
