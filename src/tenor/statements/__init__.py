"""Cut records into statements, each with its kind and a vector of its meaning."""
