"""Generators: each yields draft questions of one sort from a video's text, with no model."""
