"""Membership inference: did a language model train on these texts?"""
