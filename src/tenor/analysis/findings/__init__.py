"""From counted opinions to what they cost, what changed and how groups differ."""
