"""What git does not copy, so that each clone must set it up: the hook and the merge driver."""
