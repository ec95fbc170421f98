"""Who is at each device of the teaching page. It is kept on disk, so it outlasts the server."""

from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from audio_expression.profiles.store import name_key
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError


class Place(Document):
    FORMAT: ClassVar[str] = "teaching place"

    profile: str = ""
    """Empty until the person gives their name."""
    unconfirmed: str = ""
    """A name in use that the person gave, until they say whether it is theirs."""
    lesson: str = ""
    """The action that began the running lesson."""
    served_for: str = ""
    """The profile that the server was started with, if it was given one."""


class Places:
    """No two devices have the same profile."""

    def __init__(self, folder: Path, served_for: str = "") -> None:
        """A server that is started for another profile begins without the stored places."""
        self._folder, self._served_for = folder, served_for
        self._places: dict[str, Place] = {}
        for path in sorted(folder.glob("*.json"), key=lambda path: path.stat().st_mtime_ns):
            with suppress(NonverbalError):  # a device whose place is damaged begins anew
                if served_for in ("", (place := Place.load(path)).served_for):
                    self._vacate(place.profile, path.stem)
                    self._places[path.stem] = place

    def at(self, device: str, default: str) -> Place:
        """A new device gets the `default` profile, unless another device has it."""
        if device in self._places:
            return self._places[device]
        return Place(profile="" if self.others_with(default, device) else default)

    def others_with(self, profile: str, device: str) -> list[str]:
        return [
            other
            for other, place in self._places.items()
            if other != device and profile and name_key(place.profile) == name_key(profile)
        ]

    def store(self, device: str, **fields: str) -> None:
        place = Place(served_for=self._served_for, **fields)
        if place != self._places.get(device):
            self._vacate(place.profile, device)
            place.save(self._folder / f"{device}.json")
            self._places[device] = place

    def _vacate(self, profile: str, device: str) -> None:
        for other in self.others_with(profile, device):
            self.store(other)
