"""Three-way merges of the brain's files. No result depends on which side is ours."""
