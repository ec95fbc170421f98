"""Adapting the model to one person, from a few labelled pushes of theirs."""
