"""Finding the entry of an FAQ that a message asks for."""
