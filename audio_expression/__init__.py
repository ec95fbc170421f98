"""A robot sounds its state, and learns which sounds a listener understands."""
