"""Simulated force streams, and a simulated robot."""

from force_language.simulation.streams import simulate_stream

__all__ = ["simulate_stream"]
