"""Encoders, language models and the training loop that the jobs share."""
