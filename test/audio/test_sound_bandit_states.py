"""What comes out of real PortAudio when `robot_state` changes, and when the device misbehaves."""

import signal
import sys
import time

import numpy as np
import psutil
import pytest
from nonverbal_hri.srv import PlayState, StartLearning
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Int32, String
from std_srvs.srv import SetBool

from audio_expression.sound import Sound
from audio_expression.synthesis import render
from audio_expression.synthesis.cues import CUES
from nonverbal_common.ros.node import LATCHED
from support.audio import RATE
from support.listening import is_whole, loops, loudness_db, recognise
from support.sound_node import SoundNode, heard, retaken_if_the_machine_stalls, vocabulary_file

STUCK = Sound(180, 4, "down")


def two_loops_apart(ros, recording, seconds, within, first=0):
    """The first two loops that start that far apart. A stall between two others delays one."""
    for count in range(first + 2, first + 7):
        (start, loop), (later, again) = heard(ros, recording, count)[-2:]
        if later - start == pytest.approx(seconds, abs=within):
            return loop, again
    raise AssertionError([start for start, _ in loops(recording.samples)])


def until_heard_whole(ros, recording, sound):
    """It may follow a broken piece with no pause, so only the end of each loop is judged."""
    whole = 0.8 * render(sound)
    length = len(loops(whole)[0][1])
    ros.until(lambda: any(is_whole(loop[-length:], whole) for _, loop in loops(recording.samples)))


@retaken_if_the_machine_stalls
def test_a_state_at_10_hz_loops_in_its_own_tempo_until_its_publisher_goes(ros, pulse, folder):
    node = SoundNode(ros, env=pulse.env, vocabulary=vocabulary_file(folder), voice="spot")
    publisher = ros.node.create_publisher(String, "robot_state", 10)
    timer = ros.node.create_timer(0.1, lambda: publisher.publish(String(data="stuck")))
    with pulse.recording() as recording:
        loop, again = two_loops_apart(ros, recording, 8 * 60 / 300, within=0.08)
        assert recognise(loop, "spot") == recognise(again, "spot") == (300, 4, "down")

        ros.node.destroy_timer(timer)
        ros.node.destroy_publisher(publisher)
        node.until(state="")
        ros.until(lambda: recording.ends_in_silence(1.0))  # longer than the loop's own pause
    assert node.diagnostics()[0] == "nobody publishes a std_msgs/String on /robot_state"


def test_a_cue_is_heard_and_then_the_state_that_came_with_it(ros, pulse, tmp_path):
    cue = ros.node.create_publisher(String, "cue", 10)
    node = SoundNode(ros, env=pulse.env, vocabulary=vocabulary_file(tmp_path))
    node.say("dancing")
    ros.meet("sound_bandit")
    hiss = 0.8 * CUES["stopped"].render(RATE)
    with pulse.recording() as recording:
        cue.publish(String(data="hooray"))
        ros.until(lambda: "'hooray' is not a cue. The cues are: understood" in node.running.log)
        cue.publish(String(data="stopped"))
        ros.until(lambda: any(is_whole(loop, hiss) for _, loop in loops(recording.samples)))
        cue.publish(String(data="understood"))
        node.say("accomplished")
        until_heard_whole(ros, recording, Sound(300, 2, "up"))
    assert "'dancing' is not a known state. The states are: stuck," in node.running.log


def test_every_kind_of_publisher_is_heard_even_without_portaudio(ros, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import ctypes.util; ctypes.util.find_library = lambda name: None"
    )
    best_effort = ros.node.create_publisher(String, "robot_state", qos_profile_sensor_data)
    unlatched = ros.node.create_publisher(String, "robot_state", 10)
    latched = ros.node.create_publisher(String, "robot_state", LATCHED)
    latched.publish(String(data="stuck"))
    node = SoundNode(ros, env={"PYTHONPATH": str(tmp_path)})
    node.until(state="stuck")
    for publisher, state in [(unlatched, "progressing"), (best_effort, "idle"), (latched, "estop")]:
        ros.until(lambda p=publisher, s=state: p.publish(String(data=s)) or node.status.state == s)
    assert "libportaudio2" in node.diagnostics()[0]
    assert not node.call(StartLearning, "start_learning").success


@retaken_if_the_machine_stalls
def test_mute_and_a_signal_stop_the_sound_without_a_click(ros, pulse, folder):
    slow = "{states: {progressing: It works}, parameters: {bpm: 40}}"  # so that no call is too late
    node = SoundNode(
        ros, env=pulse.env, vocabulary=vocabulary_file(folder, slow), play=["progressing=repeat"]
    )
    with pulse.recording() as recording:
        node.say("progressing")
        ros.until(lambda: len(recording.sound))
        assert node.call(SetBool, "mute", data=True).success
        heard(ros, recording, 1)
        assert "muted" in node.call(PlayState, "play_state", state="progressing").message
        assert node.call(SetBool, "mute", data=False).success
        ros.until(lambda: len(loops(recording.samples)) >= 2)
        assert node.running.stop(signal.SIGTERM) == 0
        cut = heard(ros, recording, 2)
    whole = 0.8 * render(Sound(bpm=40))
    for _, loop in cut:
        assert len(loop) < 0.9 * np.flatnonzero(whole)[-1]
    assert np.abs(np.diff(recording.samples)).max() < 1.2 * np.abs(np.diff(whole)).max()
    assert "ALSA" not in node.running.log


@retaken_if_the_machine_stalls
def test_voice_and_volume_change_while_running_and_bad_values_do_not(ros, pulse, folder):
    ros.node.create_publisher(Int32, "robot_state", 10)
    node = SoundNode(ros, env=pulse.env, vocabulary=vocabulary_file(folder))
    assert node.set("voice", "spot").successful
    assert node.set("volume", 0.4).successful
    for name, value, reason in [
        ("voice", "husky", "jackal, spot"),
        ("profile", "nobody", "no profile 'nobody'"),
        ("play", ["stuck=often"], "once, repeat, or an interval"),
        ("play", ["stuk=once"], "These have: stuck"),
    ]:
        assert reason in node.set(name, value).reason
    assert "The states are" in node.call(PlayState, "play_state", state="stuk").message
    with pulse.recording() as recording:
        assert node.call(PlayState, "play_state", state="stuck").success
        ((_, loop),) = heard(ros, recording, 1)
    assert recognise(loop, "spot") == (300, 4, "down")
    expected = 0.4 * render(Sound(300, 4, "down"), "spot")
    assert loudness_db(loop) == pytest.approx(loudness_db(expected), abs=0.3)
    problem, values = node.diagnostics()
    assert "std_msgs/String on /robot_state" in problem
    assert (values["audio device"], values["profile"]) == ("default", "default (not taught)")
    assert "torch" not in "".join(
        m.path for m in psutil.Process(node.running.process.pid).memory_maps()
    )


@retaken_if_the_machine_stalls
def test_a_busy_computer_loses_nothing_of_a_sound(ros, pulse, folder):
    node = SoundNode(ros, env=pulse.env)
    core = psutil.Process().cpu_affinity()[:1]
    for thread in psutil.Process(node.running.process.pid).threads():
        psutil.Process(thread.id).cpu_affinity(core)
    hogs = [psutil.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(3)]
    try:
        for hog in hogs:
            hog.cpu_affinity(core)
        with pulse.recording(latency_ms=50) as recording:
            node.say("stuck")
            ((_, loop),) = heard(ros, recording, 1)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert is_whole(loop, 0.8 * render(STUCK))


def test_a_sound_that_a_stall_or_a_dead_stream_broke_is_played_again(ros, pulse, tmp_path):
    node = SoundNode(ros, env=pulse.env, vocabulary=vocabulary_file(tmp_path))
    with pulse.recording() as recording:
        node.say("accomplished")  # which plays once
        ros.until(lambda: len(recording.sound))
        pulse.cut_off_players()
        until_heard_whole(ros, recording, Sound(300, 2, "up"))
        ros.until(lambda: recording.ends_in_silence(0.3) and node.status.audible)
    with pulse.recording() as recording:
        assert node.call(StartLearning, "start_learning").success
        ros.until(lambda: len(recording.sound))
        node.running.process.send_signal(signal.SIGSTOP)
        time.sleep(0.3)
        node.running.process.send_signal(signal.SIGCONT)
        asked = node.question().sound
        until_heard_whole(ros, recording, Sound(asked.bpm, asked.bpl, asked.bend))


def test_a_device_that_is_missing_lost_or_frozen_is_reported_and_waited_for(ros, pulse, tmp_path):
    pulse.stop()
    node = SoundNode(ros, env=pulse.env, vocabulary=vocabulary_file(tmp_path), device="usb")
    assert (node.status.audible, node.status.message) == (False, "no audio device was found")
    node.say("stuck")
    pulse.start()
    node.until(message="no audio device matches 'usb'. Choose from 0: default")
    with pulse.recording() as recording:
        assert node.set("device", "default").successful
        until_heard_whole(ros, recording, Sound(300, 4, "down"))
    assert node.running.log.count("no audio device was found") == 1

    for lose, restore in [(pulse.stop, pulse.start), (pulse.freeze, pulse.thaw)]:
        lose()
        node.until(audible=False)
        assert "audio device" in node.status.message
        assert "nobody could hear" in node.call(StartLearning, "start_learning").message
        restore()
        node.until(audible=True)
        with pulse.recording() as recording:
            ros.until(lambda: len(recording.sound))

    pulse.freeze()
    ros.until(lambda: not node.status.audible, timeout=20)  # PortAudio alone would take 30 s
    node.running.process.terminate()
    assert node.running.process.wait(20) == 0


def test_a_bad_parameter_at_start_gets_one_message(ros):
    cases = [
        ("sound_bandit", "vocabulary", "missing.file"),
        ("sound_bandit", "voice", "missing.file"),
        ("sound_bandit", "prior", "missing.file"),
        ("state_monitor", "odometry_topic", "wheel odom"),
        ("teaching_page", "bandit", "2nd/bandit"),
    ]
    nodes = [ros.start(executable, **{name: value}) for executable, name, value in cases]
    for node, (_, _, value) in zip(nodes, cases, strict=True):
        assert node.process.wait(60) == 1
        (message,) = node.log.splitlines()
        assert message.startswith("error: ")
        assert value in message


@pytest.mark.soak
def test_a_thousand_state_changes_leave_memory_flat(ros, pulse):
    node = SoundNode(ros, env=pulse.env)
    process, rng = psutil.Process(node.running.process.pid), np.random.default_rng(0)
    states, sizes = ["stuck", "progressing", "accomplished", "idle", "estop"], []
    for change in range(1000):
        node.say(states[change % 5])
        ros.spin(rng.exponential(0.1))
        sizes.append((process.memory_info().rss, process.num_fds(), process.num_threads()))
    assert (np.subtract(sizes[-1], sizes[100]) <= (2_000_000, 2, 1)).all()
    ros.spin(1)
    with pulse.recording() as recording:
        node.say("stuck")
        until_heard_whole(ros, recording, STUCK)
    assert all(status.audible for status in node.statuses)
