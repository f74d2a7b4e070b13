"""Text classifiers: the methods, how they are validated, and the one model that they make."""
