"""`record`, `calibrate` and `orient`, with a person who does what the prompts say."""

import os
import random
import re
import signal
import subprocess
import time
from contextlib import contextmanager

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from force_language import load_model
from force_language.models.calibration import load_calibration
from force_language.models.trial import Trial
from force_language.simulation.streams import simulate_push
from force_language.training.dataset import load_dataset, recorded_trials, save_dataset
from force_language.vocabulary import Phrase
from support.commands import command_line, output, refusal
from support.sensors import (
    LiveSensor,
    Sensor,
    held_at,
    publish_static,
    push,
    pushes,
    start_describing,
    transform,
)

PROMPT = re.compile(r"Push\b.*?((?: (?:forward|backward|left|right|up|down))+)\b")


@contextmanager
def start(ros, *arguments, stdin=subprocess.DEVNULL):
    with subprocess.Popen(
        command_line("force-language", *arguments),
        env=os.environ | ros.environment,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()  # or a test that fails would wait for it for ever


def obey(process, sensor, as_felt=lambda force: force):
    """Each line that the command prints, once the push that it asks for is under way."""
    for line in process.stdout:
        if asked := PROMPT.search(line):
            sensor.feel(as_felt(push(asked[1].strip())))
        yield line


def complete(ros, sensor, *arguments, **options):
    with start(ros, *arguments) as process:
        said = "".join(obey(process, sensor, **options))
        assert process.wait() == 0, said
    return said


def record_with_kills(ros, folder, kills, per_adverb):
    arguments = ["record", folder, "--participant", "ada", "--adverbs", "warily"]
    arguments += ["--directions", "left,up", "--per-adverb", per_adverb]
    chance, acknowledged = random.Random(0), set()
    with LiveSensor(ros) as sensor:
        for _ in range(kills):
            with start(ros, *arguments) as process:
                lines, said = obey(process, sensor), []
                for _ in range(chance.randint(1, 2)):
                    while "Push" not in (line := next(lines)):
                        said.append(line)
                time.sleep(chance.uniform(0.05, 0.25))  # the push is stored about then
                process.send_signal(signal.SIGKILL)
                said += process.stdout.readlines()
            stored = {trial.trial_id for trial in recorded_trials(folder)}
            assert acknowledged <= stored
            assert len(stored - acknowledged) >= sum("Kept" in line for line in said)
            acknowledged = stored
        assert "That is all" in complete(ros, sensor, *arguments)
    trials = load_dataset(folder)
    assert sorted(t.phrase.modifier for t in trials) == ["", ""] + ["warily"] * per_adverb
    for trial in trials:
        assert load_model().describe(trial.force, trial.rate_hz).direction == trial.phrase.direction


def test_recording_resumes_after_kills_with_nothing_acknowledged_lost(ros, tmp_path):
    record_with_kills(ros, tmp_path / "set", kills=2, per_adverb=3)


@pytest.mark.soak
@pytest.mark.timeout(900)
def test_fifty_kills_of_a_recording(ros, tmp_path):
    record_with_kills(ros, tmp_path / "set", kills=50, per_adverb=100)


def test_a_dozen_prompted_pushes_make_a_profile(ros):
    with LiveSensor(ros, "j1/ft") as sensor:
        said = complete(ros, sensor, "calibrate", "ada", "--topic", "ft", "--namespace", "j1")
    assert "set `person` to ada" in said
    assert len(load_calibration("ada").pushes) == 12


def test_ctrl_d_at_a_terminal_quits(ros):
    keyboard, terminal = os.openpty()
    with LiveSensor(ros), start(ros, "calibrate", "ada", stdin=terminal) as process:
        os.write(keyboard, b"\x04")
        try:
            assert "nothing has changed" in process.communicate(timeout=60)[0]
        finally:
            os.close(keyboard)
            os.close(terminal)


def test_a_profile_from_a_data_set_needs_one_person(tmp_path):
    rng = np.random.default_rng(0)
    phrases = [Phrase("", "left"), Phrase("softly", "up"), Phrase("harshly", "down")] * 2
    save_dataset(
        tmp_path / "set",
        [
            Trial(f"{who}{n}", who, str(phrase), phrase, simulate_push(phrase, rng), 100)
            for who in ("ada", "bo")
            for n, phrase in enumerate(phrases)
        ],
    )
    arguments = ("force-language", "calibrate", "guest", "--dataset", tmp_path / "set")
    assert "--participant: ada, bo" in refusal(*arguments)
    output(*arguments, "--participant", "bo")
    assert len(load_calibration("guest").pushes) == 6


@pytest.mark.parametrize("through_tf", [False, True])
def test_orient_writes_what_makes_forward_come_out_as_forward(ros, tmp_path, through_tf):
    config = tmp_path / "robot.yaml"
    frame = "base" if through_tf else '""'
    config.write_text(
        f"/**/force_to_phrase:\n  ros__parameters:\n    frame: {frame}  # ours\n    sign: 1\n"
    )
    if through_tf:  # the mounting is known, the sign is not
        mounting, sign = Rotation.from_euler("z", 90, degrees=True), -1
        publish_static(ros, transform("base", "sensor", yaw=90))
    else:
        mounting, sign = Rotation.from_euler("xz", [180, 90], degrees=True), 1

    def as_felt(force):
        return sign * mounting.inv().apply(force)

    grip = [0.05, -0.1, 0.3]
    with LiveSensor(ros, width=6) as sensor:
        arguments = "orient", "--config", config
        complete(ros, sensor, *arguments, as_felt=lambda force: held_at(grip, as_felt(force)))
    ros.node.destroy_publisher(sensor.publisher)
    assert "# ours" in config.read_text()
    written = yaml.safe_load(config.read_text())["/**/force_to_phrase"]["ros__parameters"]
    assert (written["sign"], written["grip"]) == (sign, pytest.approx(grip, abs=0.01))
    assert ("rotation" in written) != through_tf
    if through_tf:
        return  # only the sign was written, and the other case shows that a node reads the file

    _, phrases = start_describing(ros, "--params-file", str(config))
    Sensor(ros).connected().send(as_felt(pushes("forward", "left", "up")))
    ros.until(lambda: len(phrases) == 3)
    assert [phrase.direction for phrase in phrases] == ["forward", "left", "up"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--directions", "left right"], "not a direction"), (["--topic", "a b"], "a b")],
)
def test_a_bad_request_is_refused_and_leaves_nothing(ros, tmp_path, arguments, cause):
    command = ["force-language", "record", tmp_path / "set", "--participant", "1", *arguments]
    assert cause in refusal(*command, env=ros.environment)
    assert not (tmp_path / "set").exists()
