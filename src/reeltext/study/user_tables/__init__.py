"""The parts of reading the tables that users bring: cells, workbooks, Parquet and size limits."""
