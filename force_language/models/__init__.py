"""Models that translate between forces and phrases. A new one needs a line in `registry`."""
