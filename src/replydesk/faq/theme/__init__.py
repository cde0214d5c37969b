"""Mandal and Maiti's theme matching scheme. docs/theme-matching.md gives the formulas.

Nothing is imported here, so that the desk's settings can have `constants` without the rest.
"""
