"""Training the opinion model. Needs the torch extra."""
