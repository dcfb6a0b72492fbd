"""Finds what a question is about in a video: frames, crops and answers."""
