"""The OCR engines. Each is a file that exports `ENGINE`, and imports its library in `load`."""
