"""Tasks, their items and their media."""
