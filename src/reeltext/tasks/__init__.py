"""What a task is, and the parts that tasks share."""
