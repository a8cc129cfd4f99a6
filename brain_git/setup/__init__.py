"""Making a brain, wiring agents to it, and installing its hooks."""
