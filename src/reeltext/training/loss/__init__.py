"""The loss of given replies, for training, the search for RoPE factors and the attention plot."""
