"""How profiles lie on disk: a folder for each, and one file that names the current one."""

import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from audio_expression.locking import only_writer
from audio_expression.profiles.profile import Profile
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError


@dataclass(frozen=True)
class ProfileFolder:
    """Numbered revisions, none of which is ever overwritten, and any unfinished lesson."""

    path: Path

    @property
    def journal_file(self) -> Path:
        return self.path / "lesson.json"

    def revisions(self) -> dict[int, Path]:
        """Oldest first."""
        files = {file.stem: file for file in self.path.glob("*.json")}
        numbers = sorted(int(stem) for stem in files if re.fullmatch("[1-9][0-9]*", stem))
        return {number: files[str(number)] for number in numbers}

    def lock(self) -> ExitStack:
        return only_writer(self.path, f"the profile {self.path.name!r} is being taught elsewhere")

    def add(self, profile: Profile) -> Path:
        """The caller holds the lock."""
        file = self.path / f"{max(self.revisions(), default=0) + 1}.json"
        profile.save(file)
        return file


class CurrentProfile(Document):
    FORMAT: ClassVar[str] = "current profile"

    name: str


def read_current(root: Path) -> str | None:
    file = root / ".current.json"
    try:
        return CurrentProfile.load(file).name if file.exists() else None
    except NonverbalError as error:
        raise NonverbalError(f"{error}. Choose anew with `audio-expression profiles use`") from None


def write_current(root: Path, name: str | None) -> None:
    """With None, or a profile that is gone, none is current."""
    file = root / ".current.json"
    if name and ProfileFolder(root / name).revisions():
        CurrentProfile(name=name).save(file)
    else:
        file.unlink(missing_ok=True)
