"""Pages and root pages: reading them, and the operations that change them."""
