"""The benchmark: protocols, metrics, the parallel run and its report."""
