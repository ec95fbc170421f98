"""A robot's states, and the sounds that it may choose among for them."""

import math
import re
from collections.abc import Mapping
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from audio_expression.sound import Sound, check_level
from audio_expression.starting_sounds import STUDY_SOUNDS, choose_starting_sounds
from nonverbal_common.documents import load_yaml
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import user_path

MAX_STATES = 20
MAX_SOUNDS = 2000
MAX_INTERVAL = 3600
ESTOP = "estop"
SILENT_STATES = ("idle", ESTOP)
"""Every vocabulary knows these. They are silent unless it gives them a sound."""
STUDY_PARAMETERS = {"bpm": (100, 140, 180), "bpl": (1, 2, 4), "bend": ("down", "flat", "up")}


def checked_play(play: object) -> Any:
    if play in ("once", "repeat"):
        return play
    if isinstance(play, int | float) and not isinstance(play, bool) and 1 <= play <= MAX_INTERVAL:
        return float(play)
    raise NonverbalError(f"must be once, repeat, or an interval of 1 to {MAX_INTERVAL} seconds")


def _checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise NonverbalError("YAML does not read this name as text: put it in quotes")
    if name.lower() == "none":
        raise NonverbalError("this stands for the answer 'none of these': give another name")
    if not re.fullmatch(r"\w([\w .-]{0,38}\w)?", name):
        raise NonverbalError(
            "this cannot be a state's name: use up to 40 letters, digits, spaces, '_', '.' or '-'"
        )
    return name


Play = Annotated[Literal["once", "repeat"] | float, BeforeValidator(checked_play)]
"""A sound plays once, repeats without a gap, or starts again every so many seconds."""
StateName = Annotated[str, BeforeValidator(_checked_name)]


class Announcement(BaseModel):
    """What plays in a state, and how often."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sound: Sound = Sound()
    play: Play = "once"


def _silent_as_none(announcement: object) -> object:
    if isinstance(announcement, str) and announcement != "silent":
        raise NonverbalError("must be silent, or a sound and how to play it")
    return None if announcement == "silent" else announcement


AnnouncementOrSilent = Annotated[Announcement | None, BeforeValidator(_silent_as_none)]


class State(Announcement):
    """A state whose sound is learned. Its `sound` plays until then."""

    meaning: str = Field(min_length=1, max_length=200)
    """What the state means, in the words that a listener reads."""


class Vocabulary(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    parameters: dict[str, tuple[Any, ...]] = Field(default=STUDY_PARAMETERS, min_length=1)
    """The levels of each field of `Sound` that varies."""
    states: dict[StateName, State] = Field(min_length=1, max_length=MAX_STATES)
    fixed: dict[StateName, AnnouncementOrSilent] = Field(default={}, max_length=MAX_STATES)
    """States that are never taught."""

    @cached_property
    def sounds(self) -> tuple[Sound, ...]:
        """Every combination of levels; the last parameter changes fastest."""
        return tuple(
            Sound(**dict(zip(self.parameters, levels, strict=True)))
            for levels in product(*self.parameters.values())
        )

    @cached_property
    def sound_numbers(self) -> dict[Sound, int]:
        """Each sound's place in `sounds`."""
        return {sound: number for number, sound in enumerate(self.sounds)}

    @property
    def choices(self) -> list[str | None]:
        """What a listener may answer: each state, and last None for "none of these"."""
        return [*self.states, None]

    @property
    def meanings(self) -> dict[str, str]:
        return {name: state.meaning for name, state in self.states.items()}

    def announcements(
        self, learned: Mapping[str, Sound], plays: Mapping[str, Play]
    ) -> dict[str, Announcement | None]:
        """Every state that the robot may be in, with what it plays, or None where it is silent.

        `learned` and `plays` override the vocabulary's own, for the states that they name.
        """
        listed = self.states | self.fixed
        sounding = {
            name: Announcement(sound=learned.get(name, own.sound), play=plays.get(name, own.play))
            for name, own in listed.items()
            if own
        }
        if unknown := [name for name in plays if name not in sounding]:
            raise NonverbalError(
                f"{unknown[0]!r:.60} has no sound to play. These have: {', '.join(sounding)}"
            )
        return {name: sounding.get(name) for name in (*listed, *SILENT_STATES)}

    @field_validator("states", mode="before")
    @classmethod
    def _fill_in_states(cls, written: Any, info: ValidationInfo) -> Any:
        """A state may be its meaning alone, and its sound may leave out parameters."""
        if not isinstance(written, dict):
            return written
        parameters = info.data.get("parameters", {})
        usual = {name: levels[0] for name, levels in parameters.items()
                 if getattr(Sound, name) not in levels}  # fmt: skip

        def filled(state: Any) -> Any:
            if isinstance(state, dict) and isinstance(state.get("sound"), dict):
                return state | {"sound": usual | state["sound"]}
            return state if isinstance(state, dict | State) else {"meaning": state}

        return {name: filled(state) for name, state in written.items()}

    @field_validator("parameters", mode="before")
    @classmethod
    def _check_levels(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        parameters = {
            name: levels if isinstance(levels, list | tuple) else [levels]
            for name, levels in written.items()
        }
        if (count := math.prod(map(len, parameters.values()))) > MAX_SOUNDS:
            raise NonverbalError(f"these make {count:,} sounds; the limit is {MAX_SOUNDS:,}")
        for name, levels in parameters.items():
            for level in levels:
                check_level(name, level)
            if not levels or len(set(levels)) < len(levels):
                raise NonverbalError(f"{name!s:.40} needs one level or more, each listed once")
        return parameters

    @model_validator(mode="after")
    def _check_states(self) -> "Vocabulary":
        if twice := self.states.keys() & self.fixed.keys():
            raise NonverbalError(f"{min(twice)!r} is under both states and fixed")
        names = [name.casefold() for name in self.states]
        if twins := [name for name in self.states if names.count(name.casefold()) > 1]:
            raise NonverbalError(
                f"{' and '.join(twins)} differ only in case: a listener cannot tell"
            )
        if len(self.sounds) < len(self.states):
            raise NonverbalError(
                f"{len(self.states)} states need as many sounds; the parameters make"
                f" {len(self.sounds)}"
            )
        return self

    @model_validator(mode="after")
    def _give_starting_sounds(self) -> "Vocabulary":
        named = {
            name: state.sound if "sound" in state.model_fields_set else None
            for name, state in self.states.items()
        }
        for name, sound in choose_starting_sounds(named, self.sounds).items():
            self.states[name] = self.states[name].model_copy(update={"sound": sound})
        return self


def load_vocabulary(path: str | Path | None = None) -> Vocabulary:
    """The vocabulary in a YAML file; without one, the study's."""
    return load_yaml(Vocabulary, user_path(path)) if path else STUDY_VOCABULARY


STUDY_VOCABULARY = Vocabulary(
    states={
        "stuck": State(meaning="It needs help", sound=STUDY_SOUNDS["stuck"], play=10),
        "accomplished": State(
            meaning="Its task is done", sound=STUDY_SOUNDS["accomplished"], play="once"
        ),
        "progressing": State(
            meaning="It is working and needs no help", sound=STUDY_SOUNDS["progressing"], play=30
        ),
    }
)
