"""All that tenor knows of English, apart from what its models have learned."""
