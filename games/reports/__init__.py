"""The dashboard's figures, the paper's evaluation, and a task's history."""
