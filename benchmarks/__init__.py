"""Speed and memory, beside the peers in one run. docs/measurements.md describes the data."""
