"""Items that a capable model writes: it proposes, a second model checks, and it repairs once."""
