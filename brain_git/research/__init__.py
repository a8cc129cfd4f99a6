"""The deterministic steps of research before coding, and its gate."""
