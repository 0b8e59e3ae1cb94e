"""Says what to change about a camera and its light, in plain words."""

from tiddlycam.vision.advice.examine import advise, speed

__all__ = ["advise", "speed"]
