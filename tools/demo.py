"""`make demo`: the real nodes, on a DDS domain of their own, driven as a lab would drive them."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from nonverbal_hri.msg import ForcePhrase, Question, SoundStatus
from nonverbal_hri.srv import Feedback, PlayState, StartLearning

from audio_expression.sound import Sound
from audio_expression.study.simulation.listeners import synthetic_listener
from audio_expression.vocabulary import STUDY_VOCABULARY
from force_language.simulation import simulate_stream
from force_language.vocabulary import Phrase
from nonverbal_common.ros.node import LATCHED
from nonverbal_common.ros.sandbox import Sandbox, sandbox
from nonverbal_common.tables import csv_bytes

PUSHES = [
    Phrase("softly", "forward"),
    Phrase("sharply", "left"),
    Phrase("slowly", "up"),
    Phrase("quickly", "backward right"),
    Phrase("greatly", "down"),
]
WAV_FOLDER = Path("demo_output")


def simulated_recording(folder: Path) -> Path:
    stream = simulate_stream(PUSHES, seed=0, noise=0.25)
    path = folder / "pushes.csv"
    rows = np.column_stack([stream.t, stream.samples.force]).tolist()
    path.write_bytes(csv_bytes(["time (s)", "fx", "fy", "fz"], rows))
    return path


def describe_pushes(ros: Sandbox, recording: Path, **reading: object) -> None:
    phrases = ros.listen(ForcePhrase, "force_phrase")
    listener = ros.start("force_to_phrase")
    ros.meet("force_to_phrase")
    player = ros.start(
        "replay_recording", recording=recording, force_as="wrench", speed=8.0, **reading
    )
    heard = 0
    while player.process.poll() is None:
        ros.spin(0.1)
        for said in phrases[heard:]:
            print(f"   {said.phrase:<28} peak {said.peak:3.0f} N, confidence {said.confidence:.2f}")
        heard = len(phrases)
    listener.stop()
    if player.process.returncode:
        sys.exit(player.log.strip().splitlines()[-1])
    if not heard:
        print("   Nobody pushed.")


def teach(ros: Sandbox, folder: Path) -> None:
    person = synthetic_listener(STUDY_VOCABULARY, seed=0)
    questions = ros.listen(Question, "sound_bandit/question", LATCHED)
    robot = ros.start("sound_bandit", output="files", folder=folder, seed=0)
    ros.call(StartLearning, "sound_bandit/start_learning", profile="demo")
    number, done = 0, False
    while not done:
        number += 1
        ros.until(lambda number=number: questions and questions[-1].number == number)
        sound = as_sound(questions[-1].sound)
        state, confidence = person.hear(sound)
        print(f"   {number:2}. {sound!s:<26} heard as {state or 'none of these'}")
        answer = {"state": state or "", "confidence": float(confidence or 0)}
        reply = ros.call(Feedback, "sound_bandit/feedback", question_id=questions[-1].id, **answer)
        if not reply.success:
            sys.exit(f"error: {reply.message}")
        done = reply.done
    robot.stop()


def play_result(ros: Sandbox, **output: object) -> bool:
    """Start the node afresh, and have it play what it learned. False if nobody could hear it."""
    ros.until(lambda: not ros.node.count_publishers("sound_bandit/status"))
    statuses = ros.listen(SoundStatus, "sound_bandit/status", LATCHED)
    robot = ros.start("sound_bandit", **output)
    status = ros.until(lambda: statuses)[-1]
    for state, message in zip(status.states, status.sounds, strict=True):
        if status.audible:
            sound = as_sound(message)
            print(f"   {state:<13} {sound}")
            ros.call(PlayState, "sound_bandit/play_state", state=state)
            ros.spin(0.5 if output else sound.seconds)
    robot.stop()
    return bool(status.audible)


def as_sound(message) -> Sound:
    return Sound(message.bpm, message.bpl, message.bend, message.pitch, message.timbre)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", nargs="?", type=Path, help="a bag or a CSV file")
    parser.add_argument("--topic", help="its force topic, if it has several")
    parser.add_argument("--rate", type=float, help="its samples a second, if it has no times")
    reading = {name: value for name, value in vars(parser.parse_args()).items() if value}
    recording = reading.pop("recording", None)
    with tempfile.TemporaryDirectory() as name, sandbox(Path(name)) as ros:
        meant = ", ".join(map(str, PUSHES))
        print(
            f"1. force_to_phrase listens to {recording or f'simulated pushes, meant as: {meant}'}"
        )
        describe_pushes(ros, recording or simulated_recording(Path(name)), **reading)
        print("\n2. A simulated listener teaches sound_bandit over its feedback service")
        teach(ros, Path(name))
        print("\n3. Started again, sound_bandit plays what it learned")
        if not play_result(ros):
            play_result(ros, output="files", folder=WAV_FOLDER)
            print(f"   There is no audio device, so they are WAV files in {WAV_FOLDER}/")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
