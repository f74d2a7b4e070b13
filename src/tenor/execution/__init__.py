"""Running batches here or on a cluster, and resuming them."""
