"""A model that looks for its own evidence: it searches a video, looks, and then answers."""
