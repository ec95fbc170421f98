"""Teaching the running node through its services."""

import math
import resource
import signal
import threading

import numpy as np
import psutil
import pytest
import soundfile
from nonverbal_hri.srv import Feedback, StartLearning, Undo
from std_srvs.srv import SetBool, Trigger

from audio_expression.profiles import Profiles
from audio_expression.profiles.lesson import Journal
from audio_expression.sound import Sound
from audio_expression.synthesis import render
from nonverbal_common.ros.sandbox import sandbox
from support.audio import reports_a_gap
from support.data import ROOT
from support.listening import is_whole, loops, recognise
from support.sound_node import (
    MEANING_OF_BEND,
    SoundNode,
    retaken_if_the_machine_stalls,
    vocabulary_file,
)

SWAPPED = {"up": "stuck", "flat": "accomplished", "down": "progressing"}


def parameters(sound):
    return sound.bpm, sound.bpl, sound.bend


def stored_ratings():
    journal = Journal.load(Profiles().folder_of("default").journal_file)
    return [answer.confidence for answer in journal.answers]


def test_each_question_is_heard_as_it_was_published(ros, pulse, tmp_path):
    quick = vocabulary_file(tmp_path)
    node = SoundNode(ros, env=pulse.env, vocabulary=quick, seed=1, learner="ucb1-uninformed")
    assert node.call(SetBool, "mute", data=True).success
    assert "muted" in node.call(StartLearning, "start_learning").message
    assert node.call(SetBool, "mute", data=False).success
    asked, played, question = [], [], None

    def next_whole_loop(sound):
        """A loop that a stall broke is passed over, as it is played again."""
        whole, last = 0.8 * render(sound), played[-1][0] if played else -1

        def found():
            later = [(start, loop) for start, loop in loops(recording.samples) if start > last]
            return later and is_whole(later[-1][1], whole) and later[-1]

        return ros.until(lambda: recording.ends_in_silence(0.3) and found())

    with pulse.recording() as recording:
        assert node.call(StartLearning, "start_learning").success
        node.say("stuck")  # which must wait for the lesson's end
        for step in ("answer", "replay", "stop"):
            question = question or node.question()
            asked.append(parameters(question.sound))
            played.append(next_whole_loop(Sound(*asked[-1])))
            if step == "answer":
                assert node.answer(question).success
                question = node.question(after=question)
            elif step == "replay":
                assert node.call(Trigger, "replay").success
        assert [recognise(loop) for _, loop in played] == asked
        count = len(loops(recording.samples))
        assert count == len(asked) or reports_a_gap(node.running.log)
        assert len(set(asked)) == 2
        assert node.call(Trigger, "stop_learning").success
        ros.until(lambda: len(loops(recording.samples)) > count)


@retaken_if_the_machine_stalls
def test_an_estop_that_has_a_sound_interrupts_a_lesson(ros, pulse, folder):
    (folder / "loud.yaml").write_text(
        "states: {stuck: Help, accomplished: Done, progressing: Busy}\n"
        "parameters: {bpm: 300, bpl: [1, 2], bend: [down, flat, up]}\n"
        "fixed: {estop: {sound: {bpm: 300, bpl: 4, bend: down}, play: repeat}}"
    )
    node = SoundNode(ros, env=pulse.env, vocabulary=folder / "loud.yaml")
    with pulse.recording() as recording:
        assert node.call(StartLearning, "start_learning").success
        interrupted = node.question()
        ros.until(lambda: len(recording.sound) and recording.ends_in_silence(0.6))
        node.say("estop")
        ros.until(lambda: len(loops(recording.samples)) > 2)
        assert recognise(loops(recording.samples)[1][1]) == (300, 4, "down")
    node.until(learning=True, message="the e-stop is sounding")
    assert "withdrawn" in node.answer(interrupted).message
    node.say("idle")
    lost = node.question(after=interrupted)
    assert (lost.number, lost.sound) == (1, interrupted.sound)

    pulse.stop()  # a lost device voids the question likewise
    ros.until(lambda: not node.questions[-1].id)
    assert "nobody could hear" in node.answer(lost).message
    pulse.start()
    again = node.question(after=lost)
    assert (again.number, again.sound) == (1, lost.sound)
    assert not node.answer(lost).success
    assert node.answer(again).success


def test_profiles_are_switched_while_running_and_the_next_start_plays_one(ros, tmp_path):
    node = SoundNode(ros, output="files", profile="Zoë", seed=0)
    assert "'Zoë' has not been taught" in node.running.log
    last = node.teach(profile="ada")
    assert "last question" in node.call(Undo, "undo").message
    assert node.call(Undo, "undo", question_id=last.id).success
    assert not node.call(Undo, "undo", question_id=last.id).success
    assert (node.question().number, node.question().sound) == (last.number, last.sound)
    assert node.call(Trigger, "stop_learning").success
    node.until(learning=False, profile="Zoë", taught=False, outcome="")
    ros.until(lambda: not node.questions[-1].id)
    assert (Profiles().names(), Profiles().unfinished("ada")) == ([], last.number - 1)

    node.teach(SWAPPED)
    assert (node.status.profile, node.status.taught, node.bends()) == ("Zoë", True, SWAPPED)
    node.teach(profile="bob")
    node.until(profile="bob")
    assert node.bends() == MEANING_OF_BEND

    assert node.set("profile", "Zoë").successful
    node.until(profile="Zoë")
    assert node.bends() == SWAPPED

    assert node.set("profile", "").successful
    node.until(profile="bob")
    Profiles().use("Zoë")  # as `audio-expression profiles use` does
    node.until(profile="Zoë")

    for revision in (Profiles().folder / "bob").glob("[0-9]*.json"):
        revision.write_text("{")
    assert "not a listener profile" in node.set("profile", "bob").reason
    assert node.diagnostics()[1]["profile"] == "Zoë"
    assert node.running.stop() == 0

    later = SoundNode(ros, name="later", output="files", folder=tmp_path / "wav", voice="spot")
    assert (later.status.profile, later.bends()) == ("Zoë", SWAPPED)
    for state, sound in zip(later.status.states, later.status.sounds, strict=True):
        samples, _ = soundfile.read(tmp_path / "wav" / f"{state}.wav")
        assert recognise(samples, "spot") == parameters(sound)


def test_bad_feedback_or_a_full_disk_changes_nothing_and_a_lesson_times_out(ros, pulse):
    vocabulary = ROOT / "config" / "vocabularies" / "delivery.yaml"
    node = SoundNode(ros, env=pulse.env, vocabulary=vocabulary)
    assert "no lesson" in node.call(Feedback, "feedback", question_id="1").message
    assert "'bayes'" in node.call(StartLearning, "start_learning", learner="psychic").message
    assert "name" in node.call(StartLearning, "start_learning", profile="../up").message
    assert node.call(StartLearning, "start_learning").success
    assert "being taught" in node.call(StartLearning, "start_learning").message
    first = node.question()
    assert len(first.states) == len(first.meanings) == 6
    assert node.call(Feedback, "feedback", question_id=first.id, state="stuck").success
    assert stored_ratings() == [None]
    second = node.question(after=first)

    for question, fields, reason in [
        (first, {}, "already answered"),
        (second, {"state": "sleepy"}, "low_battery"),
        (second, {"confidence": 11.0}, "confidence"),
        (second, {"confidence": -1.0}, "from 0 to 10"),
        (second, {"confidence": math.nan}, "confidence"),
    ]:
        response = node.answer(question, **fields)
        assert not response.success
        assert reason in response.message
    assert Profiles().unfinished("default") == 1

    assert node.call(Undo, "undo", question_id=second.id).success
    assert not node.call(Undo, "undo", question_id=second.id).success
    again = node.question(after=second)
    assert (again.number, again.sound) == (1, first.sound)
    assert again.id != first.id

    process = psutil.Process(node.running.process.pid)
    process.rlimit(resource.RLIMIT_FSIZE, (500, resource.RLIM_INFINITY))
    assert "cannot write" in node.answer(again).message
    process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    assert node.answer(again, confidence=0.0).success
    assert stored_ratings() == [0]
    assert node.answer(node.question(after=again), state="").success

    assert node.set("lesson_timeout", 1.0).successful
    node.until(learning=False, unfinished=2)


def answer_until_killed(node, delay, ids, acknowledged):
    """Returns the last answer that was sent."""
    ros = node.ros
    feedback = ros.node.create_client(Feedback, f"{node.name}/feedback")
    ros.until(feedback.service_is_ready)
    process = node.running.process
    kill = threading.Timer(delay, process.send_signal, [signal.SIGKILL])
    while process.poll() is None:
        if (question := node.questions[-1]).id not in ("", *ids):
            ids.append(question.id)
            state = MEANING_OF_BEND[question.sound.bend]
            in_flight = parameters(question.sound), state
            request = Feedback.Request(question_id=question.id, state=state, confidence=9.0)
            reply = feedback.call_async(request)
            if kill.ident is None:
                kill.start()
            ros.until(lambda r=reply, p=process: r.done() or p.poll() is not None)
            if reply.done():
                assert reply.result().success, reply.result().message
                acknowledged.append(in_flight)
        ros.spin(0.001)
    return in_flight


@pytest.mark.parametrize(
    "kills", [1, pytest.param(50, marks=[pytest.mark.soak, pytest.mark.timeout(1800)])]
)
def test_no_acknowledged_answer_is_lost_to_a_kill(tmp_path, kills):
    in_flight = None
    dice, ids, acknowledged, lessons = np.random.default_rng(0), [], [], 0
    for life in range(kills + 1):
        # Fast DDS may stay deaf after a peer is killed in mid-send, so the client starts anew too.
        with sandbox(tmp_path) as ros:
            node = SoundNode(ros, output="files", learner="ucb1-uninformed")
            name = f"listener {lessons}"
            if name in Profiles():
                stored = [(parameters(a.sound), a.state) for a in Profiles().load(name).answers]
                assert stored[: len(acknowledged)] == acknowledged
                lessons, acknowledged = lessons + 1, []
            assert node.call(StartLearning, "start_learning", profile=f"listener {lessons}").success
            question = node.question()
            unacknowledged = question.number - 1 - len(acknowledged)
            assert unacknowledged in (0, 1)
            if unacknowledged:
                acknowledged.append(in_flight)
            if life < kills:
                in_flight = answer_until_killed(node, dice.uniform(0.02, 0.2), ids, acknowledged)
        assert "Traceback" not in node.running.log, node.running.log
    assert question.id not in ids
    assert len(ids) >= kills
