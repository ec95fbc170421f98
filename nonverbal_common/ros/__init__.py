"""What every node shares: its main, parameters, diagnostics, subscriptions and interlock."""
