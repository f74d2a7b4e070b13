"""Measurements of accuracy and speed. Each takes the folder of public data as an option."""
