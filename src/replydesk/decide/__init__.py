"""Deciding what to do with a message."""
