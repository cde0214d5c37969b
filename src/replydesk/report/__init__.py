"""Results, described once for both the terminal and a web page."""
