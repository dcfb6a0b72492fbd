"""The four instruction sets of TextVidBench (Appendix F), and their mix."""
