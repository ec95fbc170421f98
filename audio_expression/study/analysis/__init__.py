"""The study's three hypotheses, tested and drawn as one report."""
