"""Rendering, playing and the sound node, through real PortAudio and a recorded PulseAudio sink."""

import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from nonverbal_hri.msg import SoundStatus
from nonverbal_hri.srv import PlayState, StartLearning
from std_msgs.msg import String

from audio_expression.sound import Sound
from audio_expression.synthesis import load_voice, render, wav_bytes
from benchmarks.speed.row import Row, median_ms
from nonverbal_common.ros.node import LATCHED
from nonverbal_common.ros.sandbox import Sandbox, sandbox

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "test"))
from support.audio import Pulse, private_pulse, wait_until  # noqa: E402
from support.commands import command_line  # noqa: E402
from support.sound_node import SoundNode  # noqa: E402

PAPLAY = "starting `paplay` on a ready file"
TORCH = "importing torch and rclpy"


def measure(folder: Path) -> Iterator[Row]:
    yield from rendering(folder)
    with private_pulse() as pulse, sandbox(folder) as ros:
        yield from playing(folder, pulse, ros)
        yield from teaching(pulse, ros)


def rendering(folder: Path) -> Iterator[Row]:
    sample = folder / "sample.wav"
    sample.write_bytes(wav_bytes(0.5 * np.sin(np.arange(96_000) / 15)))
    longest = Sound(40, 8, "up", timbre="bell")
    for work, sound, voice in [
        ("render a study sound", Sound(140, 2, "up"), "jackal"),
        ("render a study sound from a sample", Sound(140, 2, "up"), sample),
        ("render the longest, richest sound", longest, "spot"),
        ("render the longest, richest sound from a sample", longest, sample),
    ]:
        yield Row(work, "Python", median_ms(partial(render, sound, load_voice(voice))), "ms")
    command = command_line("audio-expression", "render", "-o", folder / "loop.wav")
    yield Row("render a study sound", "command", median_ms(partial(run, command), 3), "ms")
    for seconds in (5, 120):
        noise = folder / "noise.wav"
        noise.write_bytes(wav_bytes(np.random.default_rng(0).normal(0, 0.02, seconds * 48_000)))
        check = partial(run, command_line("audio-expression", "audibility", noise))
        yield Row(f"audibility in {seconds} s of noise", "command", median_ms(check, 1), "ms")


def playing(folder: Path, pulse: Pulse, ros: Sandbox) -> Iterator[Row]:
    torch_ms, torch_mb = importing_torch()
    start, stamps = time.time(), []
    node = SoundNode(ros, env=pulse.env, play=["stuck=repeat"])
    # When its first status was sent: how long DDS then takes to find a subscriber is not its doing.
    ros.node.create_subscription(
        SoundStatus, "sound_bandit/status", lambda _, sent: stamps.append(sent), LATCHED
    )
    ready_ms = 1000 * (ros.until(lambda: stamps)[0]["source_timestamp"] / 1e9 - start)
    process = psutil.Process(node.running.process.pid)
    yield Row("`sound_bandit` ready", "node", ready_ms, "ms", torch_ms, TORCH, 1.3)
    time.sleep(2)  # while it loads the learner
    yield Row(
        "`sound_bandit` ready", "node", process.memory_info().rss / 1e6, "MB", torch_mb, TORCH, 1.3
    )

    node.say("idle")
    node.until(state="idle")
    yield Row("`sound_bandit`, silent", "node", process.cpu_percent(3), "% of a core")
    ready_file = folder / "ready.wav"
    ready_file.write_bytes(wav_bytes(0.8 * render(Sound(180, 4, "down"))[:4800]))
    paplay, topic, cut = [], [], []
    for _ in range(11):
        paplay.append(ms_until_heard(pulse, partial(pulse.run, "paplay", ready_file)))
        topic.append(ms_until_heard(pulse, partial(node.say, "stuck")))
        cut.append(ms_until_silent(pulse, partial(node.say, "idle")))
    baseline = statistics.median(paplay)
    yield Row(
        "state change to first audible sample",
        "topic",
        statistics.median(topic),
        "ms",
        baseline,
        PAPLAY,
        0.5,
    )
    yield Row(
        "state change to the end of a sound in mid-note", "topic", statistics.median(cut), "ms"
    )

    cues = ros.node.create_publisher(String, "cue", 1)
    ros.meet("sound_bandit")
    cued = []
    for _ in range(5):
        cued.append(ms_until_heard(pulse, partial(cues.publish, String(data="stopped"))))
        time.sleep(1)
    cue_ms = statistics.median(cued)
    yield Row("cue to first audible sample", "topic", cue_ms, "ms", baseline, PAPLAY, 0.5)

    play_state = partial(node.call, PlayState, "play_state", state="stuck")
    play_state()
    time.sleep(2.5)
    yield Row(
        "request to first audible sample",
        "service",
        ms_until_heard(pulse, play_state),
        "ms",
        baseline,
        PAPLAY,
    )
    node.say("stuck")
    yield Row("`sound_bandit`, repeating a sound", "node", process.cpu_percent(3), "% of a core")
    yield from faults(pulse, node)
    node.running.stop()

    play = partial(pulse.run, *command_line("audio-expression", "play", "--bpm", 300))
    yield Row(
        "start to first audible sample",
        "command",
        ms_until_heard(pulse, play),
        "ms",
        baseline,
        PAPLAY,
    )


def faults(pulse: Pulse, node: SoundNode) -> Iterator[Row]:
    for fault, how in [("frozen", signal.SIGSTOP), ("killed", signal.SIGKILL)]:
        node.say("idle")
        node.until(state="idle", audible=True)
        node.say("stuck")
        node.until(state="stuck")
        pulse.server.send_signal(how)
        noticed = median_ms(partial(node.until, audible=False), 1)
        yield Row(
            f"sound server {fault} in mid-note, to its report", "topic", noticed, "ms", at_most=2000
        )
        pulse.stop()
        pulse.start()


def teaching(pulse: Pulse, ros: Sandbox) -> Iterator[Row]:
    for sounds, vocabulary in [(27, ""), (243, ROOT / "config/vocabularies/delivery.yaml")]:
        node = SoundNode(ros, env=pulse.env, name=f"with_{sounds}", vocabulary=vocabulary, seed=0)
        node.call(StartLearning, "start_learning", restart=True)
        question, times = None, []
        for _ in range(5):
            question = node.question(after=question)
            times.append(median_ms(partial(node.answer, question, state=""), 1))
        work = f"feedback stored and the next question chosen, {sounds} sounds"
        yield Row(work, "service", statistics.median(times), "ms")
        node.running.stop()


def run(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def importing_torch() -> tuple[float, float]:
    code = (
        "import rclpy.node, torch, psutil, time;"
        " print(time.monotonic(), psutil.Process().memory_info().rss)"
    )
    start = time.monotonic()
    end, size = map(float, run([sys.executable, "-c", code]).split())
    return 1000 * (end - start), size / 1e6


def ms_until_heard(pulse: Pulse, begin: Callable[[], object]) -> float:
    with pulse.recording(latency_ms=2) as recording:
        time.sleep(0.1)
        start = time.monotonic()
        begin()
        time.sleep(0.05)  # so that this process does not compete for the CPU
        return 1000 * (wait_until(recording.heard_at)[0] - start)


def ms_until_silent(pulse: Pulse, end: Callable[[], object]) -> float:
    with pulse.recording(latency_ms=2) as recording:
        start = time.monotonic()
        end()
        wait_until(lambda: recording.ends_in_silence(0.4))
        return 1000 * (recording.heard_at()[-1] - start)
