"""`teach` in a terminal, heard through real PortAudio."""

import os
import pty
import subprocess
from contextlib import closing

from audio_expression.learners import LearnerSettings
from audio_expression.profiles import Profiles
from audio_expression.profiles.lesson import Journal
from audio_expression.vocabulary import STUDY_VOCABULARY
from support.audio import wait_until
from support.commands import command_line, refusal, run
from support.teaching import CONTRARY, answer, opinions_in

QUESTION = "What is the robot telling you? "


def read_until(stream, *endings):
    said = ""
    while not said.endswith(endings):
        letter = stream.read(1)
        assert letter, said
        said += letter
    return said


def test_a_lesson_is_heard_stopped_and_resumed(pulse):
    typed = [
        "9",
        "u",
        "r",
        "2",
        "u",
        "Stuck",
        "eleven",
        "11",
        "r",
        "4",
        "n",
        "2",
        "8",
        "u",
        "1",
        "q",
    ]
    first = run("audio-expression", "teach", "ada", typed="\n".join(typed), env=pulse.env)
    assert first.returncode == 0
    for said in ("Type 1 to 3", "Nothing to undo", "from 0 to 10, or u", "2 answers saved"):
        assert said in first.stderr
    journal_file = Profiles().folder / "ada" / "lesson.json"
    answers = Journal.load(journal_file).answers
    assert [(answer.state, answer.confidence) for answer in answers] == [("stuck", 4), (None, None)]

    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = command_line("audio-expression", "teach", "ada")
    with (
        pulse.recording() as recording,
        subprocess.Popen(command, env=os.environ | pulse.env, text=True, **pipes) as teach,
    ):
        assert "Sound 3" in read_until(teach.stderr, QUESTION)
        wait_until(lambda: len(recording.sound))

        def finish():
            while journal_file.exists():
                state = CONTRARY[Journal.load(journal_file).asking.sound.bend]
                print(state, 9, sep="\n", file=teach.stdin, flush=True)
                read_until(teach.stderr, QUESTION, "Enter ends: ")
            return Profiles().load("ada").answers

        answers = finish()
        print("u", file=teach.stdin, flush=True)
        assert f"Sound {len(answers)} " in read_until(teach.stderr, QUESTION)
        assert "ada" not in Profiles()
        assert finish() == answers
        result, _ = teach.communicate("1\n\n")
    sounds = Profiles().load("ada").sounds
    assert (teach.returncode, opinions_in(sounds)) == (0, CONTRARY)
    assert f"stuck: {sounds['stuck']}" in result


def test_an_answer_to_a_sound_that_was_not_played_does_not_count(pulse):
    pipes = dict.fromkeys(["stdin", "stderr"], subprocess.PIPE)
    command = command_line("audio-expression", "teach", "ada")
    with subprocess.Popen(command, env=os.environ | pulse.env, text=True, **pipes) as teach:
        read_until(teach.stderr, QUESTION)
        pulse.stop()
        print("r", file=teach.stdin, flush=True)
        read_until(teach.stderr, "not played")
        _, said = teach.communicate("1\n9\nq\n")
    assert "does not count" in said
    assert Profiles().unfinished("ada") == 0


def test_a_name_in_use_is_asked_about_and_its_sounds_are_listed(pulse):
    with closing(Profiles().teach("ada", STUDY_VOCABULARY, LearnerSettings(), seed=0)) as lesson:
        answer(lesson, opinions=CONTRARY | {"up": None})
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"1\n\n")
    command = command_line("audio-expression", "teach", "Ada")
    done = subprocess.run(
        command, stdin=terminal, env=os.environ | pulse.env, capture_output=True, text=True
    )
    for end in (keyboard, terminal):
        os.close(end)
    assert (done.returncode, "ada already has sounds" in done.stderr) == (0, True)
    assert [line.endswith("(not learned)") for line in done.stdout.splitlines()] == [
        True,
        False,
        False,
    ]
    assert not Profiles().folder_of("ada").journal_file.exists()


def test_with_no_device_no_lesson_begins(pulse):
    pulse.stop()
    assert "device" in refusal("audio-expression", "teach", env=pulse.env)
    assert not Profiles().folder.exists()
