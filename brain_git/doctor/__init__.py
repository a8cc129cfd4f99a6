"""The checks as users run them: on the desk, in a hook, and over history."""
