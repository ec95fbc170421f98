"""Data sets, prompted recording and evaluation."""
