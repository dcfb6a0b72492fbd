"""Values that change in place, such as scores: found, followed and named."""
