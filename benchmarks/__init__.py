"""Side-by-side benchmarks of speed and quality."""
