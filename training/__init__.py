"""Trains the models that Replydesk ships."""
