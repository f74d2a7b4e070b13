"""tenor tells you what a pile of text says."""
