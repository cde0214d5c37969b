"""Which team gets a message."""
