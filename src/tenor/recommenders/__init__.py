"""Recommenders: from who liked what, and what they wrote, to lists with reasons."""
