"""The screen's corpus, and the scripts that make its two models and their thresholds of it."""
