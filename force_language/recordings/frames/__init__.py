"""From the sensor's axes to those that words refer to."""

from force_language.recordings.frames.reframer import Reframer
from force_language.recordings.frames.settings import FrameSettings
from force_language.recordings.frames.transforms import NoTransform, Transforms

__all__ = ["FrameSettings", "NoTransform", "Reframer", "Transforms"]
