"""Text to sentences and opinions, and the trainer of the model that reads them."""
