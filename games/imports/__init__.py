"""Reading tables, folders and ZIPs, and storing their rows as tasks."""
