"""Pushes become phrases, and phrases become forces."""
