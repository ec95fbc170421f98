import gzip
import os
import struct
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from force_language.recordings import RecordingSettings, open_recording
from force_language.recordings.wrenches import decode_wrenches
from force_language.samples import Samples
from nonverbal_common.errors import NonverbalError
from support.bags import FORMATS, TYPES, Entry, build, wrench_messages, write_bag
from support.data import real_data

EPOCH = 1_700_000_000
T = np.arange(300) / 100
NUMBERS = np.random.default_rng(0).normal(size=(300, 6)).round(4)
SAMPLES = Samples(EPOCH + T, EPOCH + T + 0.5, NUMBERS[:, :3], NUMBERS[:, 3:], "tool0")
FIELDS = [f"{part}.{axis}" for part in ("force", "torque") for axis in "xyz"]


def read(path, **settings):
    return Samples.join(list(open_recording(path, RecordingSettings(**settings))))


def table(folder, header, row, name="forces.csv"):
    """`row` is a format, with the time in each unit and the force `f` and torque `m`."""
    lines = [header] if header else []
    for index, numbers in enumerate(NUMBERS.tolist()):
        ms = 10 * index
        times = {"s": ms / 1000, "ms": ms, "us": ms * 1000, "ns": ms * 10**6, "row": index}
        times |= {
            f"unix_{unit}": EPOCH * n + times[unit]
            for unit, n in (("s", 1), ("ms", 1000), ("ns", 10**9))
        }
        parts = {"sec": EPOCH + ms // 1000, "nanosec": ms % 1000 * 10**6, "usec": ms % 1000 * 1000}
        f, m = (",".join(map(str, half)) for half in (numbers[:3], numbers[3:]))
        lines.append(row.format(f=f, m=m, x=numbers, **times, **parts))
    (folder / name).write_text("\n".join(lines) + "\n")
    return folder / name


def plotjuggler(topic, separator="/"):
    return ",".join(f"{topic}/{field.replace('.', separator)}" for field in FIELDS)


@pytest.mark.parametrize("form", FORMATS)
def test_every_kind_of_bag_gives_the_samples(tmp_path, form):
    found = read(write_bag(tmp_path / "run", wrench_messages(SAMPLES), form))
    for name in ("stamp", "received", "force", "torque"):
        np.testing.assert_allclose(getattr(found, name), getattr(SAMPLES, name), rtol=0, atol=1e-6)
    assert found.frame == "tool0"


@pytest.mark.parametrize("form", ["sqlite", "ros1"])
def test_wrenches_without_a_header_and_bare_forces_are_read(tmp_path, form):
    entries = wrench_messages(SAMPLES, "/netft_data", "Wrench")
    entries += wrench_messages(SAMPLES, "/status/end_effector_force", "Vector3Stamped")
    path = write_bag(tmp_path / "run", entries, form)
    bare, vector = read(path, topic="netft_data"), read(path, topic="end_effector_force")
    assert (bare.stamp.any(), bare.frame, vector.torque, vector.frame) == (False, "", None, "tool0")
    assert bare.force.tolist() == vector.force.tolist() == SAMPLES.force.tolist()


def test_a_vector_that_is_not_named_like_a_force_must_be_asked_for(tmp_path):
    angles = wrench_messages(SAMPLES[:5], "/left/imu/rpy", "Vector3Stamped")
    assert len(read(write_bag(tmp_path / "both", angles + wrench_messages(SAMPLES)))) == 300
    alone = write_bag(tmp_path / "alone", angles)
    with pytest.raises(NonverbalError, match=r"no force topic.*--topic: /left/imu/rpy"):
        read(alone)
    assert len(read(alone, topic="/left/imu/rpy")) == 5


def test_several_force_topics_or_none_is_an_error_that_lists_the_topics(tmp_path):
    arms = wrench_messages(SAMPLES, "/left/wrench") + wrench_messages(SAMPLES, "/right/wrench")
    two = write_bag(tmp_path / "two", arms)
    for topic in ("", "wrench", "/typo"):
        with pytest.raises(NonverbalError, match=r"--topic: /left/wrench .*, /right/wrench "):
            read(two, topic=topic)
    none = write_bag(tmp_path / "none", [Entry("/estop", 0, build("std_msgs/msg/Bool"))])
    with pytest.raises(NonverbalError, match=r"no force topic.*/estop \(Bool\)"):
        read(none)


def test_the_suites_own_wrenches_are_not_taken_for_the_sensor(tmp_path):
    entries = wrench_messages(SAMPLES, "/j1/ft")
    for topic in ("/j1/human_wrench", "/j1/wrench_command"):
        entries += wrench_messages(SAMPLES[:5], topic)
    path = write_bag(tmp_path / "run", entries)
    assert (len(read(path)), len(read(path, topic="human_wrench"))) == (300, 5)


def test_a_rate_and_a_scale_apply_to_a_bag_too(tmp_path):
    found = read(write_bag(tmp_path / "run", wrench_messages(SAMPLES)), rate=50, scale=2)
    np.testing.assert_allclose(found.stamp, 2 * T)
    np.testing.assert_allclose(found.force, 2 * SAMPLES.force)


@given(st.lists(st.text("ab/é", max_size=12), min_size=1, max_size=8), st.booleans())
def test_bulk_decoding_agrees_with_rosbags_for_any_frames_and_byte_order(frames, little_endian):
    kind = "geometry_msgs/msg/WrenchStamped"
    rows = [replace(SAMPLES[row : row + 1], frame=frame) for row, frame in enumerate(frames)]
    messages = [wrench_messages(row)[0].message for row in rows]
    raw = [bytes(TYPES.serialize_cdr(m, kind, little_endian=little_endian)) for m in messages]
    runs = decode_wrenches(raw, kind, 5.0)
    assert [run.frame for run in runs for _ in run.stamp] == frames
    assert Samples.join(runs).torque.tolist() == SAMPLES.torque[: len(frames)].tolist()


def test_padding_is_ignored_and_malformed_messages_are_dropped(caplog):
    def message(padding, length=2):
        return b"\0\1\0\0" + struct.pack("<iII2s2s3d", 1, 0, length, b"a", padding, 1, 2, 3)

    raw = [message(b"xy"), message(b"zz"), b"", b"\0\1", message(b"", 99), message(b"")[:-1]]
    (run,) = decode_wrenches(raw, "geometry_msgs/msg/Vector3Stamped", np.arange(6))
    assert (run.force.tolist(), run.frame) == ([[1, 2, 3]] * 2, "a")
    assert "dropped 4 messages" in caplog.text


TABLES = {
    "ros2 topic echo": ("", "{sec},{nanosec},tool0,{f},{m}"),
    "ros2 topic echo, no frame": ("", "{sec},{nanosec},,{f},{m}"),
    "ros2 topic echo, a vector": ("", "{sec},{nanosec},hand,{f}"),
    "ros2 topic echo, started early": (
        "WARNING: topic [/wrench] does not appear to be published yet",
        "{sec},{nanosec},tool0,{f},{m}",
    ),
    "ros2 topic echo, losing messages": (
        "",
        "{sec},{nanosec},tool0,{f}\nA message was lost!!!\n"
        "\ttotal count change:1\n\ttotal count: 1---",
    ),
    "rostopic echo": (
        "%time,field.header.seq,field.header.stamp,field.header.frame_id,"
        + ",".join(f"field.wrench.{field}" for field in FIELDS),
        "{unix_ns},{row},{ns},tool0,{f},{m}",
    ),
    "rostopic echo, a vector": ("%time,field.vector.x,field.vector.y,field.vector.z", "{ns},{f}"),
    "PlotJuggler": (
        f"__time,/imu/header/stamp,/ft/header/stamp,{plotjuggler('/ft/wrench')}",
        "{unix_s},77,,,,,,,\n{unix_s},,{s},{f},{m}",
    ),
    "PlotJuggler, stamps in parts": (
        "__time,/sensor/header/stamp/nanosec,/sensor/header/stamp/sec,"
        + plotjuggler("/sensor/wrench"),
        "{s},{nanosec},{sec},{f},{m}",
    ),
    "PlotJuggler, a whole robot": (
        "__time,"
        + "".join(f"/odom/covariance[{n},0]," for n in range(99))
        + plotjuggler("/wrench"),
        "{s}," + "1," * 99 + ",,,,,\n{s}," + "," * 99 + "{f},{m}",
    ),
    "rosbag_to_csv": (
        "time,.header.stamp.secs,.header.stamp.nsecs," + ",".join(f".wrench.{f}" for f in FIELDS),
        "2023/11/14/22:13:{s:09.6f},{sec},{nanosec},{f},{m}",
    ),
    "bagpy": ("Time," + ",".join(f"wrench.{f}" for f in FIELDS), "{unix_s},{f},{m}"),
    "ur_rtde": (
        "timestamp " + " ".join(f"actual_TCP_force_{n}" for n in range(6)),
        "{s} {x[0]} {x[1]} {x[2]} {x[3]} {x[4]} {x[5]}",
    ),
    "seconds": ("t,fx,fy,fz", "{s},{f}"),
    "milliseconds": ("Time,Force X,Force Y,Force Z", "{ms},{f}"),
    "microseconds": ("timestamp,F_x,F_y,F_z", "{us},{f}"),
    "nanoseconds": ("time,forceX,forceY,forceZ", "{ns},{f}"),
    "unix milliseconds": ("stamp,x_force,y_force,z_force", "{unix_ms},{f}"),
    "named unit": ("Time [ms],Fx [N],Fy [N],Fz [N],Mx [Nm],My [Nm],Mz [Nm]", "{ms},{f},{m}"),
    "seconds and nanoseconds": ("sec,nanosec,fx,fy,fz", "{sec},{nanosec},{f}"),
    "time in parts": ("time_sec,time_nsec,fx,fy,fz", "{sec},{nanosec},{f}"),
    "time twice": ("time_s,time_ns,fx,fy,fz", "{s},{ns},{f}"),
    "a temperature first": ("T,time,fx,fy,fz", "21.5,{s},{f}"),
    "time of day": ("Date,Time,Fx,Fy,Fz", "01/02/2026,09:30:{s:06.3f},{f}"),
    "other order": ("note,fz,fy,fx,t", "ok,{x[2]},{x[1]},{x[0]},{s}"),
    "positions too": ("t,x,y,z,fx,fy,fz,tx,ty,tz", "{s},1,2,3,{f},{m}"),
    "ft": ("ts,ft_x,ft_y,ft_z,fts_ok", "{s},{f},1"),
    "wrench": ("t_rel," + ",".join(f"wrench_{n}" for n in range(6)), "{s},{f},0,0,0"),
    "Franka": ("times," + ",".join(f"O_F_ext_hat_K[{n}]" for n in range(6)), "{s},{f},0,0,0"),
    "axes in brackets": ("timestamp_utc,Force (X),Force (Y),Force (Z)", "{unix_s},{f}"),
    "no header, times of day": ("", "2026-02-01 09:30:{s:06.3f},{f},{m}"),
    "aligned": ("  Time (ms)  Fx (N)  Fy (N)  Fz (N)", "{ms:9} {x[0]:8} {x[1]:8} {x[2]:8}"),
    "MATLAB": ("% time fx fy fz", "{s} {x[0]} {x[1]} {x[2]}"),
    "savetxt, commas in the header": ("# t, fx, fy, fz", "{s} {x[0]} {x[1]} {x[2]}"),
    "savetxt, commas in the rows": ("# t fx fy fz", "{s},{f}"),
    "comma and tab": ("t,\tfx,\tfy,\tfz", "{s},\t{x[0]},\t{x[1]},\t{x[2]}"),
    "the header again": ("t,fx,fy,fz", "{s},{f}\nt,fx,fy,fz"),
    "capitals": ("systemTime,tcpFxRaw,tcpFyRaw,tcpFzRaw", "{s},{f}"),
    "units inside": ("Time (UTC),Force(N) X,Force(N) Y,Force(N) Z", "{unix_s},{f}"),
    "a commanded force too": ("t,fx_des,fy_des,fz_des,fx,fy,fz", "{s},0,0,9,{f}"),
    "a period before the time": ("cycle_time,time_from_start,fx,fy,fz", "0.01,{s},{f}"),
    "a coarse clock first": ("timestamp,millis,fx,fy,fz", "2026-02-01 09:30:{s:02.0f},{ms},{f}"),
    "a stamp and no time": ("time,stamp,fx,fy,fz", ",{s},{f}"),
    "a stamp and a counter": ("timestep,stamp,fx,fy,fz", "{row},{s},{f}"),
    "a time by its unit": ("Zeit [ms],Fx,Fy,Fz", "{ms},{f}"),
    "microseconds apart": ("time_sec,time_usec,fx,fy,fz", "{sec},{usec},{f}"),
    "rostopic echo, Franka": (
        "%time," + ",".join(f"field.O_F_ext_hat_K{n}" for n in range(6)),
        "{unix_ns},{f},0,0,0",
    ),
    "PlotJuggler, dots": (
        f"__time,imu/header/stamp,{plotjuggler('ft/wrench', '.')}",
        "{s},77,,,,,,\n{s},,{f},{m}",
    ),
    "no header": ("", "{s},{f},{m}"),
    "no header, a title": ("Trial 3, 2, 1, go", "{ms},{f},{m}"),
}


@pytest.mark.parametrize("form", TABLES)
def test_each_tools_table_gives_the_forces_and_their_times(tmp_path, form):
    found = read(table(tmp_path, *TABLES[form]))
    np.testing.assert_allclose(found.force, SAMPLES.force)
    np.testing.assert_allclose(found.stamp - found.stamp[0], T, atol=1e-5)
    np.testing.assert_allclose(found.received - found.received[0], T, atol=1e-5)
    if "{m}" in TABLES[form][1]:
        np.testing.assert_allclose(found.torque, SAMPLES.torque)
    assert (found.frame == "tool0") == ("tool0" in TABLES[form][1])


@pytest.mark.parametrize("per_second", [1, 1e3, 1e6, 1e9])
@pytest.mark.parametrize("rate", [2, 3, 4.4, 6, 8.4, 50, 990, 2000])
def test_the_unit_of_time_is_found_from_2_hz_to_2_khz(tmp_path, rate, per_second):
    count = max(60, round(2 * rate))
    times = (np.arange(count) + np.random.default_rng(0).uniform(0, 0.2, count)) / rate
    rows = np.column_stack([times * per_second, np.ones((count, 3))])
    np.savetxt(tmp_path / "forces.csv", rows, header="time fx fy fz")
    np.testing.assert_allclose(read(tmp_path / "forces.csv").stamp, times)


def test_a_pause_does_not_change_a_short_slow_logs_unit(tmp_path):
    times = np.arange(60) / 4 + 100 * (np.arange(60) > 30)
    np.savetxt(tmp_path / "forces.csv", np.column_stack([times, NUMBERS[:60, :3]]))
    np.testing.assert_allclose(read(tmp_path / "forces.csv").stamp, times)


@pytest.mark.parametrize(
    ("name", "rate"), [("slow_pulls", 4), ("slow_close_pushes", 5), ("slow_twists", 10)]
)
def test_real_slow_logs_are_read_in_seconds(name, rate):
    stamps = read(real_data("recordings") / f"{name}.csv").stamp
    assert len(stamps) / np.ptp(stamps) == pytest.approx(rate, rel=0.25)


@pytest.mark.parametrize("unused", ["nan", ""])
def test_an_unused_axis_is_nan_and_the_others_are_still_read_and_checked(tmp_path, unused):
    found = read(table(tmp_path, "t,fx,fy,fz", "{s},{x[0]},{x[1]}," + unused))
    np.testing.assert_allclose(found.force, SAMPLES.force * [1, 1, np.nan])
    with pytest.raises(NonverbalError, match="raw counts"):
        read(table(tmp_path, "t,fx,fy,fz", "{s},512,512," + unused))


def test_a_european_spreadsheet_in_other_units_is_converted(tmp_path):
    path = table(tmp_path, "Versuch 1\n\nZeit (ms),Fx (kN),Fy (kN),Fz (kN)", "{ms},{f}")
    text = path.read_text().replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    (packed := tmp_path / "forces.csv.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    found = read(packed, time_column="Zeit")
    np.testing.assert_allclose(found.force, 1000 * SAMPLES.force)
    np.testing.assert_allclose(found.stamp, T)


@pytest.mark.parametrize(
    ("header", "row", "option", "settings"),
    [
        ("fx,fy,fz", "{f}", "--rate", {"rate": 100}),
        ("", "{f},{m}", "--rate", {"rate": 100}),
        ("t,fx,fy,fz", "{sec},{f}", "--rate", {"rate": 100}),
        ("t,fx,fy,fz", ",{f}", "--rate", {"rate": 100}),
        ("t,fx,fy,fz", "5,{f}", "--rate", {"rate": 100}),
        ("", "0,0,tool0,{f},{m}", "--rate", {"rate": 100}),
        ("t,fx,fy,fz", "{row},{f}", "--time-unit", {"rate": 100}),
        ("", "5{row:03},{f}", "--time-unit", {"rate": 100}),
        ("time_s,fx,fy,fz", "{ms},{f}", "by 10 s a row.*--time-unit", {"time_unit": "ms"}),
        ("%time,fx,fy,fz", "{s},{f}", "--time-unit", {"time_unit": "s"}),
        ("t,target_fx,target_fy,target_fz", "{s},{f}", "--columns", {"columns": ("2", "3", "4")}),
        ("t (ticks),fx,fy,fz", "{ms},{f}", "--time-unit", {"time_unit": "ms"}),
        ("when,fx,fy,fz", "{s},{f}", "--time-column", {"time_column": "when"}),
        ("t,a,b,c", "{s},{f}", "--columns", {"columns": ("a", "b", "c")}),
        ("t,x,y,z", "{s},{f}", "--columns", {"columns": ("2", "3", "4")}),
        ("", "{s},9,{f}", "--columns", {"columns": ("3", "4", "5")}),
        (
            "t,fx1,fy1,fz1,fx2,fy2,fz2",
            "{s},{m},{f}",
            "--columns",
            {"columns": ("FX2", "fy2", "fz2")},
        ),
        ("t,fx (V),fy (V),fz (V)", "{s},{f}", "--scale", {"scale": 1}),
        (
            f"__time,{plotjuggler('/left/ft/wrench')},{plotjuggler('/right/ft/wrench')}",
            "{s},{m},{f},,,,,,\n{s},,,,,,,{f},{m}",
            "--topic from /left/ft/wrench, /right/ft/wrench",
            {"topic": "/right/ft"},
        ),
    ],
)
def test_an_ambiguous_table_names_the_option_that_settles_it(
    tmp_path, header, row, option, settings
):
    path = table(tmp_path, header, row)
    with pytest.raises(NonverbalError, match=option):
        read(path)
    found = read(path, **settings)
    np.testing.assert_allclose(found.force, SAMPLES.force)
    np.testing.assert_allclose(found.stamp, T)


@pytest.mark.parametrize("good_rows", [1, 300, 100_000])
@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("9,1,-", "line {}, column 'fy'"),
        ("9,1,1,oops\n9,oops,1,1\n9,1,1,1,1\n", "line {}, column 'fz'"),
        ("9,1,1,1,1,1\n", "line {}: more cells"),
        ('9,"1,1,1\n', "line {}: a quote"),
        ("9,1\0\0\0\0", "NUL bytes"),
    ],
)
def test_the_rows_above_a_fault_come_before_its_error(tmp_path, good_rows, ending, message):
    path, given = tmp_path / "forces.csv", []
    path.write_text("t_ms,fx,fy,fz\n" + "".join(f"{n},1,2,3\n" for n in range(good_rows)) + ending)
    with pytest.raises(NonverbalError, match=message.format(good_rows + 2)):
        given.extend(open_recording(path))
    np.testing.assert_allclose(Samples.join(given).stamp, np.arange(good_rows) / 1000)


@pytest.mark.parametrize(
    ("rest", "decimals", "counts"),
    [
        ((4, 9, -310), 3, False),
        ((0, 0, 512), 0, True),
        ((330, 420, 0), 3, True),
        ((0, 0, 2048), 3, True),
    ],
)
def test_a_heavy_tool_is_told_from_raw_counts(tmp_path, rest, decimals, counts):
    path, force = tmp_path / "forces.csv", (SAMPLES.force + rest).round(decimals)
    np.savetxt(path, np.column_stack([T, force]), header="t fx fy fz")
    with pytest.raises(NonverbalError, match=r"raw counts.*--scale") if counts else nullcontext():
        np.testing.assert_allclose(read(path).force, force)


def test_tared_counts_are_told_by_their_size_but_a_spike_is_not(tmp_path):
    path, force = tmp_path / "forces.csv", SAMPLES.force.copy()
    force[7], force[100:150] = 5000, 1e30
    np.savetxt(path, np.column_stack([T, force]), header="t fx fy fz")
    np.testing.assert_allclose(read(path).force, force)
    for counts in (SAMPLES.force * 1000.3, (SAMPLES.force * 200).round()):
        np.savetxt(path, np.column_stack([T, counts]), header="t fx fy fz")
        with pytest.raises(NonverbalError, match=r"raw counts.*--scale"):
            read(path)


def test_times_that_go_back_every_second_are_refused_but_laps_are_not(tmp_path):
    path, rows = tmp_path / "forces.csv", range(2000)
    path.write_text("t,fx,fy,fz\n" + "".join(f"{n // 100}.{n % 100},1,2,3\n" for n in rows))
    with pytest.raises(NonverbalError, match=r"go back 20 times.*--rate"):
        read(path)
    path.write_text("t,fx,fy,fz\n" + "".join(f"{n % 400 / 100},1,2,3\n" for n in rows))
    assert len(read(path)) == 2000


@pytest.mark.parametrize(
    ("header", "row", "first"),
    [
        ("t,fx,fy,fz,tx,ty,tz", "{s},{f},{m}", 2),
        ("t,x,y,z,fx,fy,fz", "{s},{m},{f}", 5),
        ("t,a,b,c", "{s},{f}", 2),
        ("", "{s},{f},{m}", 2),
        ("", "{sec},{nanosec},tool0,{f},{m}", 4),
    ],
)
def test_numbers_counted_from_zero_are_caught_where_the_table_shows_it(
    tmp_path, header, row, first
):
    path, right = table(tmp_path, header, row), [str(first + axis) for axis in range(3)]
    with pytest.raises(NonverbalError, match=f"counts from 1.*give {','.join(right)}$"):
        read(path, columns=[str(int(number) - 1) for number in right], rate=100)
    np.testing.assert_allclose(read(path, columns=right).force, SAMPLES.force)


@pytest.mark.parametrize(
    ("columns", "start", "shown"),
    [
        ("", 0, "1 ('0.1257'), 2 ('-0.1321'), 3 ('0.6404'), counting from 1"),
        ("012", 0, "0 ('0.1257'), 1 ('-0.1321'), 2 ('0.6404'), counting from 0"),
        ("345", 2, "3 ('0.6404'), 4 ('0.1049'), 5 ('-0.5357'), counting from 1"),
    ],
)
def test_columns_taken_by_their_place_are_shown(tmp_path, caplog, columns, start, shown):
    found = read(table(tmp_path, "", "{f},{m}"), columns=tuple(columns), rate=100)
    np.testing.assert_allclose(found.force, NUMBERS[:, start : start + 3])
    (message,) = caplog.messages
    assert message.endswith(shown)


def test_a_pipe_is_refused_because_it_cannot_be_read_twice(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(NonverbalError, match="save it to a file"):
        read(tmp_path / "pipe")


def test_a_rate_overrides_a_time_column(tmp_path):
    found = read(table(tmp_path, "t,fx,fy,fz", "#REF!,{f}"), rate=200)
    np.testing.assert_allclose(found.stamp, T / 2)


@pytest.mark.parametrize(
    ("header", "row", "settings", "message"),
    [
        ("", "{f}", {"columns": ("2", "3", "4")}, "no column '4'.*numbered 1 to 3"),
        (
            "",
            "header:\n  stamp:\n    sec: {sec}\n---",
            {},
            "`ros2 topic echo` writes one with --csv",
        ),
        ("time stamp fx fy fz", "{s} 1 2 3", {}, "5 words in its header and 4 values"),
        ("t,a,b,c", "{s},{f}", {"columns": ("a", "b", "c"), "time_column": "a"}, "force's columns"),
        ("t,fx,fy,fz", "{s},1,2,True", {}, "line 2, column 'fz': 'True' is not a number"),
        ("t,fx,fy,fz", "", {}, "holds no force samples"),
        ("t,fx,fy,fz", "{s},1,2,overload", {}, "line 2, column 'fz': 'overload' is not a number"),
        ("t,fx,fy,fz", "{s},{f}", {"columns": ("fx", "fy")}, "three different columns"),
        ("trial_id,t,fx,fy,fz", "a,{s},{f}", {"columns": ("fx", "2", "3")}, "same column"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, header, row, settings, message):
    with pytest.raises(NonverbalError, match=message):
        read(table(tmp_path, header, row), **settings)
