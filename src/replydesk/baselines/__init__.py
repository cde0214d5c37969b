"""The methods of the papers, as learners to compare with."""
