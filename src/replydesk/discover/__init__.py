"""Proposals drawn from labelled mail. Nothing is used before a person accepts it."""
