"""Samples in, phrases out: the one path that the node and the commands share."""

from dataclasses import dataclass, replace
from typing import Protocol

from force_language.contacts import Contact, ContactSettings, Detector, Heading
from force_language.models.description import Description
from force_language.samples import Samples
from force_language.vocabulary import NO_MODIFIER
from nonverbal_common.arrays import Array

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
        return [Utterance(contact, self._description(contact)) for contact in contacts]

    def _description(self, contact: Contact) -> Description:
        said = self.model.describe(contact.force, contact.rate_hz, torque=contact.torque)
        if not contact.cut_short:
            return said
        # A part of a push points the same way as the whole, but feels slighter than it was.
        return replace(said, modifier=NO_MODIFIER, modifier_confidence=0.0, alternatives=())
