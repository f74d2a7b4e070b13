"""Train the model that finds statements and gives each its meaning."""
