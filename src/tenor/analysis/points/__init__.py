"""Group statements into points, and name them."""
