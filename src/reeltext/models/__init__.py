"""Everything that answers: the local engine, hosted APIs and OCR engines."""

DEFAULT_MODEL = "smolvlm2-256m"
CURRENT_MODELS = {
    "openai": "gpt-5.4-mini",
    "anthropic": "claude-sonnet-5-5",
    "gemini": "gemini-3.8-flash",
}
"""Each vendor's model for examples. A test holds the manual and the example files to these."""
EXAMPLE_MODEL_NAME = f"openai/{CURRENT_MODELS['openai']}"
