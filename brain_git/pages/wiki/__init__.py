"""The wiki's kinds and entities."""
