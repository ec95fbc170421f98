"""From the sensor's axes to those that words refer to."""

from force_language.recordings.frames.reframer import FrameSettings, Reframer
from force_language.recordings.frames.transforms import NoTransform, Transforms

__all__ = ["FrameSettings", "NoTransform", "Reframer", "Transforms"]
