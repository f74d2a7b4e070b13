"""Search and questions: documents into chunks, chunks into hits, and hits into answers."""
