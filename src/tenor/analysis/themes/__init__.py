"""Gather points under themes, which are found or are the user's own."""
