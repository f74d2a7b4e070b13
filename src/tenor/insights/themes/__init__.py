"""Group opinions into themes."""
