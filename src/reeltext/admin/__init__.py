"""Making, inspecting and tidying a study and its machine."""
