"""Verifiers: each rejects or doubts the drafts that would make unfair questions."""
