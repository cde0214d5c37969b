"""Finds the mail that needs a person, before any answer is considered. docs/screen.md describes it."""
