"""Everything that answers: the local engine, hosted APIs and OCR engines."""

DEFAULT_MODEL = "smolvlm2-256m"
