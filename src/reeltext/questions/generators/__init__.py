"""Generators: each proposes drafts of questions on one video."""
