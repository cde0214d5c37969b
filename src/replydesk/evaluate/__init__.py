"""Measuring a desk."""
