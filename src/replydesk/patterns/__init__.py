"""The pattern language: its syntax, matching, and what a near miss lacks."""

from replydesk.patterns.matcher import Matcher, Scan
from replydesk.patterns.steps import Linker, Step, linker_for
from replydesk.patterns.syntax import PatternError, Word

__all__ = ["Linker", "Matcher", "PatternError", "Scan", "Step", "Word", "linker_for"]
