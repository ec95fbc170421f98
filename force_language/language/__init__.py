"""Sentences as requests: the words, the grammar and the dialogue."""
