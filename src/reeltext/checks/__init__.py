"""What must hold of a study's tables and scores."""
