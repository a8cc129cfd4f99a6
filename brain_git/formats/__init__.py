"""Text to data and back. Nothing here touches a disk or runs a program."""
