"""Train the tagger that reads questions about feedback."""
