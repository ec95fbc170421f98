"""The contact filter on real pushes and real arm motion that it was not trained on."""
