"""Writes a benchmark's items from a video's text: questions, dynamics and transcriptions."""
