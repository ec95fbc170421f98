import json
from dataclasses import replace

import numpy as np
import psutil
import pytest
from action_msgs.msg import GoalStatusArray
from geometry_msgs.msg import Twist, WrenchStamped
from rosgraph_msgs.msg import Clock

from force_language import load_model
from force_language.pipeline import Pipeline
from force_language.recordings.settings import ReplaySettings
from force_language.ros.replay_recording import SETTLE, ReplaySource
from force_language.simulation.streams import random_phrases, simulate_stream
from force_language.vocabulary import Phrase
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import LATCHED
from support.bags import Entry, build, tf_message, wrench_messages, write_bag
from support.commands import output
from support.data import real_data
from support.sensors import Diagnostics, start_describing


def stream(*directions, **options):
    return simulate_stream([Phrase("", words) for words in directions], seed=1, **options).samples


def replay(ros, recording, *, speed=10, **parameters):
    player = ros.start("replay_recording", recording=recording, speed=speed, **parameters)
    ros.until(lambda: player.process.poll() is not None)
    return player


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


@pytest.mark.parametrize("use_sim_time", [True, pytest.param(False, marks=pytest.mark.soak)])
def test_a_real_bag_gives_the_same_eight_presses_as_describe(ros, use_sim_time):
    bag = real_data("recordings/iiwa_stamps_jitter.bag")
    rows = [
        json.loads(line)
        for line in output("force-language", "describe", bag, "--json").splitlines()
    ]
    _, phrases = start_describing(ros, use_sim_time=use_sim_time)
    assert replay(ros, bag, speed=20, force_as="wrench").process.returncode == 0
    ros.until(lambda: len(phrases) >= len(rows))
    assert [phrase.phrase for phrase in phrases] == [row["phrase"] for row in rows]
    assert " ".join(phrase.direction for phrase in phrases) == "up up up down down up up up"
    if use_sim_time:
        lengths = [seconds(phrase.end) - seconds(phrase.start) for phrase in phrases]
        assert lengths == pytest.approx([row["end"] - row["start"] for row in rows], abs=0.1)


def test_a_table_waits_for_a_listener_and_keeps_its_frame_and_its_recorders_times(ros, tmp_path):
    times = [1_700_000_000 + second for second in (5, 6, 0, 1)]  # the recorder's clock was set back
    rows = "".join(f"{time}000000000,0,tool0,1,2,{n}\n" for n, time in enumerate(times))
    (tmp_path / "echo.csv").write_text("%time,stamp,frame_id,fx,fy,fz\n" + rows)
    clock = ros.listen(Clock, "clock")
    player = ros.start("replay_recording", recording=tmp_path / "echo.csv", speed=10)
    ros.until(lambda: "waiting for a subscriber on /wrench" in player.log)
    ros.spin(SETTLE + 0.5)
    wrenches = ros.listen(WrenchStamped, "wrench")
    ros.until(lambda: player.process.poll() is not None and len(wrenches) == 4)
    assert player.process.returncode == 0
    assert [(w.header.frame_id, w.wrench.force.z) for w in wrenches] == [
        ("tool0", n) for n in range(4)
    ]
    assert {times[0], times[2]} <= {seconds(tick.clock) for tick in clock}


def test_a_cut_bag_is_played_to_its_last_phrase_and_then_named(ros, tmp_path):
    samples = stream("left", "down")
    last_peak = np.argmin(samples.force[:, 2])
    bag = write_bag(tmp_path / "run", wrench_messages(samples[: last_peak + 10]), splits=2)
    data = (bag / "run_1.mcap").read_bytes()
    (bag / "run_1.mcap").write_bytes(data[: data.rindex(b"sensor")])
    _, phrases = start_describing(ros, use_sim_time=True)
    player = replay(ros, bag)
    assert player.process.returncode == 1
    assert player.log.splitlines()[-1].startswith("error: ") and "run_1.mcap" in player.log
    ros.until(lambda: len(phrases) == 2)
    assert [(p.direction, p.cut_short) for p in phrases] == [("left", False), ("down", True)]


@pytest.mark.parametrize(
    ("form", "kind"),
    [("ros1", "Vector3Stamped"), pytest.param("mcap", "Wrench", marks=pytest.mark.soak)],
)
def test_every_lap_gives_the_same_phrases_through_the_bags_tf(ros, tmp_path, form, kind):
    samples = stream("forward", "up")
    turned = tf_message("base", "sensor", samples.received[0], (0, 0, 0.5**0.5, 0.5**0.5))
    bag = write_bag(tmp_path / "run", [turned, *wrench_messages(samples, "/ft", kind)], form)
    _, phrases = start_describing(
        ros, use_sim_time=True, topic="ft", frame="base", sensor_frame="sensor"
    )
    player = ros.start("replay_recording", recording=bag, speed=40, loop=True)
    ros.until(lambda: len(phrases) >= 6)
    assert [phrase.direction for phrase in phrases[:6]] == ["left", "up"] * 3
    assert [phrase.phrase for phrase in phrases[:4]] == [phrase.phrase for phrase in phrases[2:6]]
    assert player.stop() == 0


def test_nothing_that_drives_a_robot_is_played_unless_asked_for(ros, tmp_path):
    samples, heard = stream("left")[:50], {}
    start = samples.received[0]
    for space, navigation in (("/plain", False), ("/driving", True)):
        topics = {
            f"{space}/wrench": (WrenchStamped, 1000),
            f"{space}/wrench_reference": (WrenchStamped, 1000),
            f"{space}/cmd_vel": (Twist, 1000),
            f"{space}/go/_action/status": (GoalStatusArray, LATCHED),
            f"{space}/clock": (Clock, 1000),
        }
        heard[navigation] = [ros.listen(kind, name, qos) for name, (kind, qos) in topics.items()]
        force, reference, drive, status, clock = topics
        entries = wrench_messages(samples, force) + wrench_messages(samples, reference)
        entries.append(Entry(drive, start, build("geometry_msgs/msg/Twist", linear={"x": 0.5})))
        entries.append(Entry(status, start, build("action_msgs/msg/GoalStatusArray")))
        bag = write_bag(tmp_path / space[1:], entries)
        options = {"recording": bag, "topic": force, "navigation": navigation}
        ros.start("replay_recording", "-r", f"/clock:={clock}", **options)
    ros.until(lambda: [len(heard[False][0]), *map(len, heard[True][:4])] == [50, 50, 0, 1, 1])
    for navigation, (_, references, drives, statuses, clock) in heard.items():
        assert (len(references), len(statuses)) == (0, navigation)
        assert [drive.linear.x for drive in drives] == [0.5] * navigation
        times = [seconds(tick.clock) for tick in clock]
        assert times == sorted(times) and times[0] == pytest.approx(start, abs=1e-6)


def test_a_bag_of_commands_alone_is_not_played_to_a_robot(tmp_path):
    bag = write_bag(tmp_path / "run", wrench_messages(stream("left")[:50], "/j1/human_wrench"))
    with pytest.raises(NonverbalError, match="/j1/human_wrench can move a robot"):
        ReplaySource(ReplaySettings(recording=str(bag)))


def test_a_missing_file_gets_one_message(ros, tmp_path):
    player = replay(ros, tmp_path / "absent.bag")
    (message,) = player.log.splitlines()
    assert player.process.returncode == 1
    assert message.startswith("error: ") and "absent.bag" in message


@pytest.mark.soak
@pytest.mark.timeout(1200)
def test_two_million_wrenches_with_flat_memory_and_no_lost_phrase(ros, tmp_path):
    samples = simulate_stream(random_phrases(20, 0), seed=0, rate_hz=1000).samples
    expected = [said.description.phrase for said in Pipeline(load_model()).feed(samples)]
    laps = 2_000_000 // len(samples) + 1
    level = tf_message("base", "sensor", 0, topic="/tf")
    transforms = [replace(level, time=moment) for moment in samples.received[::20]]
    bag = write_bag(tmp_path / "run", transforms + wrench_messages(samples))
    node, phrases = start_describing(ros, use_sim_time=True, frame="base")
    ros.start("replay_recording", recording=bag, speed=15, loop=True)

    memory = []
    for lap in range(1, laps + 1):
        ros.until(lambda lap=lap: len(phrases) >= lap * len(expected))
        memory.append(psutil.Process(node.process.pid).memory_info().rss / 1e6)
    assert len(expected) == 20
    assert [phrase.phrase for phrase in phrases[: laps * 20]] == expected * laps
    report = Diagnostics(ros, "force_to_phrase").next()
    assert int(report["samples"]) >= 2_000_000 and report["lost in transit"] == "0"
    print("MB:", memory)
    assert memory[-1] - memory[laps // 4] < 10
