"""Code every record to the user's own frame of themes, and say how far the counts hold."""
