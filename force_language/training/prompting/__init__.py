"""Asking a person for pushes: what to ask for, and the dialogue that collects them."""
