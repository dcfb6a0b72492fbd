"""The sections of `study.toml`, by the stage that reads them."""
