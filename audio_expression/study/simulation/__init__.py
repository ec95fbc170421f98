"""Simulated listeners, and the comparison of learners on them."""
