"""Opinions to findings: themes, their impact, what changed, and suspect reviews."""
