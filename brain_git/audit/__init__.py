"""The commands that run the checks, and those that mend what they find."""
