"""From a sound to a speaker: what plays when, and the outputs that it plays through."""
