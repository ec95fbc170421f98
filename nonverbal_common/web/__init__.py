"""The server that every page shares: its settings, its guard and its look."""
