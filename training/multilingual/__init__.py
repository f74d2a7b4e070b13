"""Training the opinion model for other languages than English."""
