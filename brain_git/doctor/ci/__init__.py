"""`git brain ci`: all the checks, for an event on GitHub."""
