"""The fit check: does this answer settle all of this mail?"""
