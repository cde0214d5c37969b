"""Paragraph vectors with soft confidence-weighted learning."""
