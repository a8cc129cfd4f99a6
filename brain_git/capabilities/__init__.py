"""What the installed skills can do, and how well they have done it."""
