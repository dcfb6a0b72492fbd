"""Scripts that the bundled recogniser lacks, read by other recognisers on the same boxes."""
