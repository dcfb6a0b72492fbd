"""Benchmarks of asking and tuning a local model."""
