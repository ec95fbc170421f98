"""Words: their embeddings, and free text read as a phrase."""
