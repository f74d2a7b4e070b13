"""Running batches, and resuming them."""
