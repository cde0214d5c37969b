"""Compares methods, and people's labels, on a user's own data."""
