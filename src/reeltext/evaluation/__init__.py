"""Asks models the tasks' items, scores the replies, and ranks the models."""
