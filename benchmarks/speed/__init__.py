"""Every feature, timed through each interface beside its baseline."""
