"""Reading a video in one pass: finding what changed, following lines, and timing them."""
