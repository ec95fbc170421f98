"""Samples in, phrases out: the one path that the node and the commands share."""

from dataclasses import dataclass
from typing import Protocol

from force_language.contacts import Contact, ContactSettings, Detector, Heading
from force_language.description import Description
from force_language.samples import Samples
from force_language.vocabulary import Array

__all__ = ["Heading", "Pipeline", "Utterance"]


class Describer(Protocol):
    def describe(
        self, force: Array, rate_hz: float, torque: Array | None = None
    ) -> Description: ...


@dataclass(frozen=True, eq=False)
class Utterance:
    contact: Contact
    description: Description


class Pipeline:
    """Takes samples in the frame that words refer to. How they are chunked makes no difference."""

    def __init__(self, model: Describer, settings: ContactSettings | None = None) -> None:
        self.model = model
        self.detector = Detector(settings)

    def feed(self, samples: Samples) -> list[Utterance]:
        return self._describe(self.detector.feed(samples))

    def finish(self) -> list[Utterance]:
        """The stream has stopped, for now or for good."""
        return self._describe(self.detector.finish())

    @property
    def heading(self) -> Heading | None:
        return self.detector.heading

    def _describe(self, contacts: list[Contact]) -> list[Utterance]:
        return [
            Utterance(each, self.model.describe(each.force, each.rate_hz, torque=each.torque))
            for each in contacts
        ]
