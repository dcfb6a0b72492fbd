"""Annotators: the references of changing values, and transcriptions of frames."""
