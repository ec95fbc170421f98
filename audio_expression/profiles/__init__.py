"""Listener profiles: the sounds that a person understands, and the answers behind them."""

from audio_expression.profiles.profile import Profile
from audio_expression.profiles.store import Profiles

__all__ = ["Profile", "Profiles"]
