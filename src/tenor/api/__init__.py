"""The verbs: read, call the jobs, save, report."""
