"""Benchmarks of reading text and subtitles."""
