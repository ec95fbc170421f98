import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from force_language.describing.phrases import RecordingDescriber, describe_recording
from force_language.describing.plot import RecordingPlot
from force_language.describing.settings import DescribeSettings
from force_language.samples import Samples
from force_language.simulation.streams import simulate_stream
from force_language.vocabulary import Phrase
from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables import csv_bytes
from support.bags import Entry, build, tf_message, wrench_messages, write_bag
from support.commands import output, refusal, run
from support.data import ROOT, real_data

DIRECTIONS = ["forward", "left", "down"]
STREAM = simulate_stream([Phrase("", direction) for direction in DIRECTIONS], seed=1)
SAMPLES = STREAM.samples
BEGIN = SAMPLES.received[0]
QUARTER_TURN = (0, 0, 0.5**0.5, 0.5**0.5)
TURNED = replace(SAMPLES, force=SAMPLES.force[:, [1, 0, 2]] * [1, -1, 1])


def directions(path, **settings):
    found = describe_recording(path, DescribeSettings(**settings))
    return [utterance.description.direction for utterance in found]


def json_rows(text):
    return [json.loads(line) for line in text.splitlines()]


def write_table(path, samples):
    rows = np.column_stack([samples.stamp, samples.force]).tolist()
    path.write_bytes(csv_bytes(["t", "fx", "fy", "fz"], rows))
    return path


def test_json_has_a_row_per_contact_and_a_table_file_gives_the_same(tmp_path):
    bag = write_bag(tmp_path / "run", wrench_messages(SAMPLES))
    rows = json_rows(output("force-language", "describe", bag, "--json"))
    assert [row["direction"] for row in rows] == DIRECTIONS
    starts, ends = np.transpose(STREAM.spans)
    np.testing.assert_allclose([row["start"] for row in rows], starts, atol=0.15)
    # A push's faint braking, of about half a second, may be taken for the handle's inertia.
    np.testing.assert_allclose([row["end"] for row in rows], ends, atol=0.6)
    for row in rows:
        assert row["phrase"] == f"{row['modifier']} {row['direction']}".strip()
        assert (0.5 < row["confidence"] <= 1, row["frame"]) == (True, "sensor")
    table = output("force-language", "describe", write_table(tmp_path / "run.csv", SAMPLES))
    for row, line in zip(rows, table.splitlines()[1:], strict=True):
        assert row["phrase"] in line


def test_a_missing_time_changes_no_phrase(tmp_path):
    stamp = SAMPLES.stamp.copy()
    stamp[[0, 500]] = np.nan, np.inf
    found = describe_recording(write_table(tmp_path / "run.csv", replace(SAMPLES, stamp=stamp)))
    spans = [(each.contact.start, each.contact.end) for each in found]
    np.testing.assert_allclose(spans, STREAM.spans, atol=0.4)


def test_the_plot_labels_each_contact_and_keeps_names_as_text(tmp_path):
    bag = write_bag(tmp_path / r"$\oops$", wrench_messages(SAMPLES), "ros1")
    picture = tmp_path / "run.svg"
    rows = json_rows(output("force-language", "describe", bag, "--json", "--plot", picture))
    assert all(f"<!-- {row['direction']} -->" in picture.read_text() for row in rows)
    assert ".png" in refusal("force-language", "describe", bag, "--plot", tmp_path / "run.txt")


def test_the_plot_draws_no_line_across_a_gap():
    plot, t = RecordingPlot(), np.concatenate([np.arange(0, 2, 0.01), np.arange(3, 9, 0.01)])
    plot.add_samples(Samples(t, t, np.outer(t, [1, 0, 0])), 0.0)
    times, force = plot.figure("gap").axes[0].get_lines()[0].get_data()
    drawn = np.isfinite(force[1:] + force[:-1])
    assert np.diff(times)[drawn].max() < 0.02
    assert np.count_nonzero(~drawn) == 2


def guided_run(path):
    def said(time, topic, text):
        return Entry(f"/j100/{topic}", BEGIN + time, build("std_msgs/msg/String", data=text))

    start = STREAM.spans[0][1] + 0.5
    t = np.arange(start, start + 1, 0.01)
    commanded = Samples(BEGIN + t, BEGIN + t, np.outer(8 * np.hanning(len(t)), [0, 0, 1]))
    entries = [
        *wrench_messages(SAMPLES, "/j100/wrench"),
        *wrench_messages(SAMPLES, "/j100/human_wrench"),
        *wrench_messages(commanded, "/j100/wrench_command"),
        said(start - 0.2, "command", "gently up, $5\x1b[2J"),
        said(start - 0.1, "command/reply", "softly up"),
        Entry("/j100/stop", BEGIN + start + 1.1, build("std_msgs/msg/Empty")),
    ]
    for time, speed in zip(t[::2] + 0.1, 0.3 * np.hanning(50), strict=True):
        twist = {"linear": {"x": speed}, "angular": {"z": -2 * speed}}
        velocity = build("geometry_msgs/msg/TwistStamped", twist=twist)
        entries.append(Entry("/j100/cmd_vel", BEGIN + time, velocity))
    return write_bag(path, entries)


def test_a_guided_run_is_one_timeline_of_words_commands_and_touches(tmp_path):
    bag, picture = guided_run(tmp_path / "run"), tmp_path / "run.svg"
    lines = output("force-language", "describe", bag, "--plot", picture).splitlines()[1:]
    expected = [
        "forward",
        r"[command] 'gently up, $5\x1b[2J'",
        "[command/reply] softly up",
        "[wrench_command] up, up to 8 N",
        "[cmd_vel] forward, up to 0.3 m/s",
        "[cmd_vel] turn right, up to 0.6 rad/s",
        "[stop]",
        "left",
        "down",
    ]
    assert all(text in line for text, line in zip(expected, lines, strict=True)), lines
    assert float(lines[1].split()[0]) == pytest.approx(STREAM.spans[0][1] + 0.3, abs=0.01)
    assert all(text in picture.read_text() for text in ("softly up", "stop", "cmd_vel", "(m/s)"))
    rows = json_rows(output("force-language", "describe", bag, "--json"))
    assert [(row["kind"], row["direction"]) for row in rows] == [("push", d) for d in DIRECTIONS]


def test_a_message_that_cannot_be_decoded_is_named_and_hides_no_other_topic(tmp_path):
    file = guided_run(tmp_path / "run") / "run.mcap"
    file.write_bytes(file.read_bytes().replace(b"gently", b"gentl\xff"))
    done = run("force-language", "describe", file)
    assert "cannot decode a std_msgs/msg/String on /j100/command" in done.stderr
    assert "[stop]" in done.stdout


def test_a_faulty_sensor_is_named_and_a_clipped_push_is_marked(tmp_path):
    force = SAMPLES.force.copy()
    force[:, 1] = np.minimum(force[:, 1], force[0, 1] + 7) + 30
    done = run(
        "force-language", "describe", write_table(tmp_path / "a.csv", replace(SAMPLES, force=force))
    )
    assert ["clipped" in line for line in done.stdout.splitlines()[1:]] == [False, True, False]
    assert "saturated" in done.stderr
    done = run(
        "force-language",
        "describe",
        write_table(tmp_path / "b.csv", replace(SAMPLES, force=0 * force)),
    )
    assert "exactly zero" in done.stderr


def test_a_plot_of_days_takes_the_memory_of_minutes_and_keeps_its_peaks():
    plot, force = RecordingPlot(), np.ones((10_000, 3))
    tracemalloc.start()
    for start in range(0, 300_000, 10_000):
        times, force[77, 0] = np.arange(start, start + 10_000.0), 1 + 40 * (start == 0)
        plot.add_samples(Samples(times, times, force), 0.0)
    assert tracemalloc.get_traced_memory()[0] < 3_000_000
    tracemalloc.stop()
    assert plot.figure("days").axes[0].get_lines()[0].get_ydata().max() == 40


@pytest.mark.parametrize("form", ["mcap-file", "sqlite-message", "ros1-lz4"])
def test_a_dozen_compressed_splits_with_pushes_across_them_read_as_one(tmp_path, form):
    first_cut, (start, end) = STREAM.t[-1] / 12, STREAM.spans[0]
    assert start // first_cut != end // first_cut
    bag = write_bag(tmp_path / "run", wrench_messages(SAMPLES), form, splits=12)
    assert directions(bag) == DIRECTIONS


def test_a_last_split_cut_short_gives_the_phrases_before_the_cut_and_then_an_error(tmp_path):
    bag = write_bag(tmp_path / "run", wrench_messages(SAMPLES), splits=2)
    last, share = bag / "run_1.mcap", 2 * np.mean(STREAM.spans[2]) / STREAM.t[-1] - 1
    data = last.read_bytes()
    last.write_bytes(data[: int(share * data.rindex(b"sensor"))])
    done = run("force-language", "describe", bag, "--json")
    rows = json_rows(done.stdout)
    assert [row["direction"] for row in rows] == DIRECTIONS
    assert [row["cut_short"] for row in rows] == [False, False, True]
    assert (done.returncode, done.stderr) == (1, f"error: {last} is cut short\n")


@pytest.mark.parametrize("form", ["mcap", "ros1"])
def test_words_refer_to_the_base_through_the_robots_own_transforms(tmp_path, form):
    entries = wrench_messages(TURNED, "/a/ft/wrench")
    entries += [tf_message("arm", "sensor", BEGIN + 0.1, topic="/a/tf_static")]
    for time in SAMPLES.received[30::10]:
        entries += [tf_message("base", "arm", time, QUARTER_TURN, "/a/tf", stamp=0)]
        entries += [tf_message("base", "arm", time, topic="/b/tf")]
    bag = write_bag(tmp_path / "run", entries, form)
    plain, based = (list(describe_recording(bag, DescribeSettings(frame=f))) for f in ("", "base"))
    assert [found.description.direction for found in plain] == ["right", "forward", "down"]
    assert [found.description.direction for found in based] == DIRECTIONS
    assert based[0].contact.start == pytest.approx(plain[0].contact.start, abs=0.05)
    assert based[0].contact.frame == "base"


def test_with_no_transform_there_is_no_phrase_until_a_rotation_is_given(tmp_path):
    bag = write_bag(tmp_path / "run", wrench_messages(TURNED))
    with pytest.raises(NonverbalError, match=r"no transform from 'sensor' to 'base'.*--rotation"):
        next(describe_recording(bag, DescribeSettings(frame="base")))
    assert directions(bag, frame="base", rotation=(0, 0, 90)) == DIRECTIONS


def test_forces_from_while_tf_was_silent_are_skipped_with_a_warning(tmp_path, caplog):
    late = tf_message("base", "sensor", BEGIN + STREAM.spans[0][1] + 0.5, topic="/tf")
    bag = write_bag(tmp_path / "run", [*wrench_messages(SAMPLES), late])
    assert directions(bag, frame="base") == DIRECTIONS[1:]
    assert "s of forces were skipped" in caplog.text


@pytest.mark.parametrize("world_axes", [False, True])
def test_the_robots_braking_gets_no_phrase_but_a_push_during_its_command_does(tmp_path, world_axes):
    first, second = (np.flatnonzero((STREAM.t > a) & (STREAM.t < b)) for a, b in STREAM.spans[:2])
    entries = wrench_messages(SAMPLES) + wrench_messages(
        SAMPLES[first[0] : first[-1]], "/wrench_command"
    )
    felt = np.zeros(len(SAMPLES))
    felt[second] = SAMPLES.force[second, 1] - SAMPLES.force[: first[0], 1].mean()
    for time, speed in zip(SAMPLES.received[::2], -np.cumsum(felt)[::2] / 1000, strict=True):
        odometry = build(
            "nav_msgs/msg/Odometry",
            pose={"pose": {"orientation": dict(zip("xyzw", QUARTER_TURN, strict=True))}},
            twist={"twist": {"linear": {"x": -speed} if world_axes else {"y": speed}}},
        )
        entries.append(Entry("/odom", time, odometry))
    bag = write_bag(tmp_path / "run", entries)
    assert directions(bag, odometry_topic="") == DIRECTIONS
    assert directions(bag, odometry_world_axes=world_axes) == ["forward", "down"]


def test_a_robots_parameter_file_gives_its_topic_frame_and_sign(tmp_path):
    topic = "/fr3/franka_robot_state_broadcaster/external_wrench_in_base_frame"
    entries = wrench_messages(replace(SAMPLES, force=-SAMPLES.force), topic)
    bag = write_bag(tmp_path / "run", entries + wrench_messages(TURNED))
    config = ROOT / "config" / "franka.yaml"
    rows = json_rows(output("force-language", "describe", bag, "--config", config, "--json"))
    assert [row["direction"] for row in rows] == DIRECTIONS


def test_a_recording_with_no_contact_or_no_usable_force_says_so(tmp_path):
    done = run("force-language", "describe", write_table(tmp_path / "rest.csv", SAMPLES[:100]))
    assert (done.returncode, done.stdout) == (0, "")
    assert "No contact" in done.stderr
    with pytest.raises(NonverbalError, match="no usable force"):
        directions(
            write_table(tmp_path / "nan.csv", replace(SAMPLES, force=SAMPLES.force * np.nan))
        )
    assert "gone.bag: No such file" in refusal("force-language", "describe", tmp_path / "gone.bag")


def test_a_bag_is_described_without_loading_heavy_libraries(tmp_path):
    script = (
        "import atexit, sys; from force_language.cli import main;"
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    bag = write_bag(tmp_path / "run", wrench_messages(SAMPLES))
    loaded = subprocess.check_output([sys.executable, "-c", script, "describe", bag], text=True)
    assert "forward" in loaded
    assert not {"pandas", "rosbags", "scipy", "torch", "matplotlib"} & set(loaded.split())


def test_a_real_bag_with_jittering_stamps_gives_its_eight_presses():
    found = directions(real_data("recordings") / "iiwa_stamps_jitter.bag")
    assert found == ["up", "up", "up", "down", "down", "up", "up", "up"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("slow_pulls.csv", ["up"] * 5),
        ("slow_close_pushes.csv", ["down"] * 5),
        ("slow_twists.csv", [f"turn {way}" for way in ("left", "left", "right", "right", "left")]),
        ("hammer_handover.csv", ["up"]),
    ],
)
def test_real_recordings_have_their_labels_main_direction(name, expected):
    said = [each.description for each in describe_recording(real_data("recordings") / name)]
    # Only the main axis: one pull reads "right up", and the hammer's tug "backward up".
    assert all(each.phrase.endswith(words) for each, words in zip(said, expected, strict=True))


@pytest.mark.parametrize("name", ["suction_no_definitions", "ur3e_handover.csv"])
def test_a_real_step_that_stays_gets_at_most_one_phrase(name):
    assert len(directions(real_data("recordings") / name)) <= 1


@pytest.mark.parametrize(
    ("name", "cause", "settings", "seconds"),
    [
        ("baton_no_time.csv", "no time column.*--rate", {"rate": 120}, 800 / 120),
        ("franka_no_header.csv", "no time column.*--rate", {"rate": 100}, 10.99),
        ("raw_counts.csv", "raw counts, not newtons.*--scale", {"scale": 0.1}, 333.34),
    ],
)
def test_a_real_table_that_lacks_a_fact_reads_once_it_is_given(name, cause, settings, seconds):
    path, plot = real_data("recordings") / name, RecordingPlot()
    with pytest.raises(NonverbalError, match=cause):
        directions(path)
    assert list(RecordingDescriber(path, DescribeSettings(**settings), plot).utterances())
    assert plot.figure(name).axes[-1].get_xlim()[1] == pytest.approx(seconds, abs=0.02)
