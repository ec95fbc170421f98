"""Measurements: accuracy on real data, and speed beside baselines."""
