"""Word lists and rules, in a folder for each language."""
