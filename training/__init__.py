"""The data mix and settings behind the weights that tenor ships."""
