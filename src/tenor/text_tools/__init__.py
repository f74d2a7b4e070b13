"""The everyday tools of the field: tokens, terms, search, parsing, scoring and n-gram models."""
