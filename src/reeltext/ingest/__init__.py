"""From the manifest to probed videos, and from each video to its timeline of text."""
