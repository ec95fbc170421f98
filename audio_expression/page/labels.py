"""Every word that the page adds to a lesson or a study, so that one file can translate it."""

import logging
from string import Template
from typing import Annotated

import yaml
from pydantic import BaseModel, ConfigDict, Field

from nonverbal_common.documents import load_yaml
from nonverbal_common.storage import user_path, write_atomically

Line = Annotated[str, Field(min_length=1, max_length=500)]
STATES_EXAMPLE = "# Words for a state, such as  states: {stuck: {name: Bloqué, meaning: À l'aide}}"


class Shape(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True
    )


class StateWords(Shape):
    """Where one is empty, the vocabulary's own is shown."""

    name: str = Field(default="", max_length=200)
    meaning: str = Field(default="", max_length=200)


class Labels(Shape):
    """Those of any screen."""

    language: Line = "en"
    heading: Line = "Robot sounds"
    sound: Line = "Sound"
    progress: Line = "Progress"
    question: Line = "What is the robot telling you?"
    none: Line = "None of these"
    confidence: Line = "How sure are you?"
    unsure: Line = "Not at all"
    sure: Line = "Certain"
    play: Line = "Play"
    replay: Line = "Play again"
    next: Line = "Next"
    back: Line = "Back"
    undo: Line = "Undo"
    stop: Line = "Stop"
    optional: Line = "optional"
    share: Line = "Open on another device"
    listen_first: Line = "Play the sound first."
    needs_answer: Line = "An answer is missing."
    not_loaded: Line = "The sound did not load. Check your connection, and play it again."
    not_played: Line = "This browser could not play the sound. Try again, or use another browser."
    moved_on: Line = "The page had already moved on, so nothing was changed."
    offline: Line = "The connection is lost. Your answers so far are saved. Trying again…"
    states: dict[str, StateWords] = {}

    @classmethod
    def as_yaml(cls) -> str:
        """The English words, for someone to translate."""
        words = cls().model_dump(exclude={"states"})
        written = yaml.safe_dump(words, allow_unicode=True, sort_keys=False, width=95)
        return f"{written}{STATES_EXAMPLE}\nstates: {{}}\n"


class StudyLabels(Labels):
    stop: Line = "Leave"
    participant: Line = "Participant"
    next_participant: Line = "Next participant"
    code: Line = "Code"
    have_code: Line = "I have a code"
    enter_code: Line = "Go on from another device"
    code_hint: Line = "Your code is at the top of the page on the device where you began."
    wrong_code: Line = "Nobody in this study has that code. Check it, and try again."
    go_on_as: Line = "I am participant $number"
    unsent: Line = (
        "The connection is lost, so nothing is erased or ended yet. Keep this page open, or tell"
        " the researcher your number. Trying again…"
    )
    closed: Line = "The study cannot begin just now"
    tell_researcher: Line = "Please show this to the researcher."


class TeachingLabels(Labels):
    profile: Line = "Profile: $name"
    welcome: Line = "Teach the robot its sounds"
    introduction: Line = (
        "The robot plays a few short sounds. For each one, say what you think it means and how sure"
        " you are.\nThere are no wrong answers: the robot is looking for the sounds that make sense"
        " to you."
    )
    start: Line = "Start"
    restart: Line = "Start over"
    someone_else: Line = "Someone else"
    who: Line = "Who is teaching?"
    who_text: Line = "The sounds are stored under this name."
    name: Line = "Name"
    bad_name: Line = "That cannot be a name. Use up to 60 letters, digits and spaces."
    in_use: Line = "Are you $name?"
    in_use_text: Line = (
        "That name is in use. If it is yours, you can hear your sounds, or go on teaching."
    )
    is_me: Line = "Yes, that is me"
    other_name: Line = "Use another name"
    stopped: Line = "Go on where you stopped"
    stopped_text: Line = "Answers saved: $count. Starting over discards them."
    resume: Line = "Continue"
    learned: Line = "Your robot's sounds"
    learned_text: Line = "Play them here, or refine them with more answers."
    partly_learned_text: Line = (
        "Some sounds were not learned, so those states sound as they did before. More answers may"
        " settle them."
    )
    not_learned: Line = "Not learned"
    refine: Line = "Refine"
    undo_last: Line = "Undo last answer"
    pooled_text: Line = "Many listeners chose these together. Play them here, or teach your own."
    teach_own: Line = "Teach my own sounds"
    new_states: Line = "The robot has new states"
    new_states_text: Line = (
        "They have no sounds of yours yet. The lesson covers every state, so that you can tell them"
        " all apart."
    )
    teach_new: Line = "Teach the new states"
    failed: Line = "That did not work"
    failed_text: Line = (
        "Your answers did not tell the sounds apart, so nothing was changed. Check that you can"
        " hear them well, and give each sound the first meaning that comes to mind."
    )
    retry: Line = "Try again"
    keep: Line = "Keep the sounds as they are"
    damaged: Line = "What was saved cannot be used"
    damaged_text: Line = "Start over to teach the sounds anew. The cause:"
    busy: Line = "$name is teaching the robot"
    busy_text: Line = "The robot has one speaker. This page goes on by itself when it is free."
    silent: Line = "The robot cannot be heard"
    absent: Line = "Waiting for the robot"
    absent_text: Line = "This page goes on by itself once the sound_bandit node can be reached."


def teaching_labels(file: str) -> TeachingLabels:
    """The words in a file. One that does not exist yet is written in English, to be translated."""
    if not file:
        return TeachingLabels()
    if not (path := user_path(file)).exists():
        write_atomically(path, TeachingLabels.as_yaml().encode())
        logging.getLogger(__name__).warning("wrote %s: translate it, and start again", path)
    return load_yaml(TeachingLabels, path, as_text=True)


def filled(label: str, **values: object) -> str:
    return Template(label).safe_substitute(values)
