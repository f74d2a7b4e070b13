"""Statistics that know nothing of text."""
