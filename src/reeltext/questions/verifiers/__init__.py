"""Verifiers: each rejects the drafts that would make wrong or unfair questions."""
