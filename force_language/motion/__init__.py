"""From a phrase to a force that a robot can play: its limits, its playback and its picture."""
