"""The local pages on which people review items, and answer questions for the human row."""
