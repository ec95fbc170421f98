"""What every node shares: its main, its parameters and its diagnostics."""
