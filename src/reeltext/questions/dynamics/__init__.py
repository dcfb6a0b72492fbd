"""Dynamics items: on-screen values that change in place, such as a score."""
