"""Sending only what is proved. docs/promise.md gives the statistics and what they assume."""

from replydesk.decide.promise.audit import Audit, Claim, Terms
from replydesk.decide.promise.keeper import Promise, Ruling, Standing

__all__ = ["Audit", "Claim", "Promise", "Ruling", "Standing", "Terms"]
