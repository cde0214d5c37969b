"""Keeps desks in a database, as numbered events."""
