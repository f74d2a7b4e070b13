"""The analyses that a server knows, and the work on files that people drop in."""
