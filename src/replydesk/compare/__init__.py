"""Methods side by side on one set of labelled messages."""
