"""One module a task, named as the task is, which sets `TASK`."""
