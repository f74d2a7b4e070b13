"""Read a question about an analysis as filters, and count what it asks for."""
