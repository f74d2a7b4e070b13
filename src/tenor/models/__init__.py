"""Encoders and the training loop that the jobs share."""
