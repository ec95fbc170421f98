from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from force_language.recordings.frames import FrameSettings, NoTransform, Reframer, Transforms
from force_language.recordings.frames.orientation import find_sign, orient
from force_language.samples import Samples
from nonverbal_common.errors import NonverbalError
from support.bags import TYPES, tf_message

QUARTER = Rotation.from_euler("z", 90, degrees=True)
STILL = Rotation.identity()
SEEDS = st.integers(0, 10**6)


def raw(*links, little_endian=True):
    """One message with a transform for each (parent, child, rotation)."""
    parts = [tf_message(parent, child, 0, turn.as_quat()).message for parent, child, turn in links]
    message = replace(parts[0], transforms=[part.transforms[0] for part in parts])
    return bytes(TYPES.serialize_cdr(message, message.__msgtype__, little_endian=little_endian))


def tree(*links):
    transforms = Transforms()
    transforms.add([raw(link) for link in links], 0.0, static=True)
    return transforms


def samples(force, times=None, frame="sensor"):
    force = np.array(force, float).reshape(-1, 3)
    times = np.arange(len(force)) / 100 if times is None else np.array(times, float)
    return Samples(np.zeros(len(force)), times, force, None, frame)


def turned(force, transforms=None, came_in="sensor", **settings):
    reframer = Reframer(FrameSettings(**settings), transforms or Transforms())
    return reframer.apply(samples(force, frame=came_in))


@given(SEEDS, st.booleans())
def test_rotations_compose_up_and_down_the_tree(seed, little_endian):
    a, b, c, d = Rotation.from_quat(np.random.default_rng(seed).normal(size=(4, 4)))
    transforms = tree(("/odom", "/mast", c), ("mast", "camera", d))
    arm = raw(("odom", "elbow", a), ("elbow", "wrist_3", b), little_endian=little_endian)
    transforms.add([arm], 1.0)
    (found,) = transforms.rotations("/camera", "wrist_3", np.array([2.0]))
    np.testing.assert_allclose(found, ((c * d).inv() * a * b).as_matrix(), atol=1e-12)


def test_a_sensor_turned_a_quarter_reads_the_same_by_tf_and_by_a_fixed_rotation():
    by_tf = turned([0, -5, 1], tree(("base", "sensor", QUARTER)), frame="base")
    fixed = turned([0, -5, 1], frame="base", rotation=(0, 0, 90))
    np.testing.assert_allclose([by_tf.force, fixed.force], [[[5, 0, 1]]] * 2, atol=1e-12)
    assert by_tf.frame == fixed.frame == "base"


def test_an_axis_that_is_always_nan_does_not_spoil_the_others():
    by_tf = turned([0, -5, np.nan], tree(("base", "sensor", QUARTER)), frame="base")
    fixed = turned([0, -5, np.nan], rotation=(0, 0, 90))
    np.testing.assert_allclose([by_tf.force, fixed.force], [[[5, 0, 0]]] * 2, atol=1e-12)


def test_a_wrong_frame_id_is_overridden_and_a_negated_sensor_is_set_right():
    found = turned([-5, 0, 0], came_in="world", frame="link0", sensor_frame="link0", sign=-1)
    assert (found.force.tolist(), found.frame) == ([[5, 0, 0]], "link0")


def test_the_frame_is_found_under_the_robots_prefix():
    transforms = tree(("spot1/body", "spot1/hand", QUARTER), ("spot2/body", "spot2/hand", STILL))
    found = turned([0, -5, 0], transforms, came_in="spot1/hand", frame="body")
    np.testing.assert_allclose(found.force, [[5, 0, 0]], atol=1e-12)
    assert found.frame == "spot1/body"


def test_the_age_between_two_frames_is_that_of_their_stalest_moving_link():
    transforms = tree(("wrist", "sensor", QUARTER))
    links = [("odom", "base"), ("base", "elbow"), ("elbow", "wrist")]
    transforms.add([raw((*link, STILL)) for link in links], [1.0, 7.0, 9.0])
    assert transforms.age("base", "sensor", 10.0) == 3
    assert transforms.age("wrist", "sensor", 10.0) == 0


@pytest.mark.parametrize(
    ("links", "came_in", "message"),
    [
        ([], "sensor", "from 'sensor' to 'base': there is nothing on tf"),
        ([("base", "sensor")], "", "name no frame. Set sensor_frame"),
        ([("base", "mast"), ("arm", "sensor")], "sensor", "has the frames arm, base, mast, sensor"),
        ([("sensor", "arm"), ("arm", "sensor")], "sensor", "a loop"),
    ],
)
def test_with_no_transform_it_says_so(links, came_in, message):
    with pytest.raises(NoTransform, match=message):
        turned([1, 0, 0], tree(*((*link, STILL) for link in links)), came_in, frame="base")


def test_malformed_messages_and_empty_quaternions_are_passed_over():
    good, transforms = raw(("base", "sensor", QUARTER)), Transforms()
    transforms.add([b"", good, good[:-1], good[:-32] + bytes(32), b"\xff" * len(good)], 0.0)
    (found,) = transforms.rotations("base", "sensor", np.ones(1))
    np.testing.assert_allclose(found, QUARTER.as_matrix(), atol=1e-12)


def test_samples_before_the_first_transform_or_long_after_the_last_are_left_out():
    transforms = Transforms()
    transforms.add([raw(("base", "sensor", STILL))] * 2, [10.0, 10.1])
    reframer = Reframer(FrameSettings(frame="base"), transforms)
    assert list(reframer.apply(samples(np.ones(12), [9, 10, 14, 16])).received) == [10, 14]
    with pytest.raises(NoTransform, match="no recent transform"):
        reframer.apply(samples(np.ones(3), [17]))


def test_when_time_jumps_back_moving_transforms_start_anew_and_static_ones_hold():
    transforms = Transforms()
    transforms.add([raw(("arm", "sensor", QUARTER))], 100.0, static=True)
    transforms.add([raw(("base", "arm", turn)) for turn in (STILL, STILL, QUARTER)], [3, 100, 1])
    (found,) = transforms.rotations("base", "sensor", np.array([4.0]))
    np.testing.assert_allclose(found, (QUARTER * QUARTER).as_matrix(), atol=1e-12)


def turning_wrist(mass, gravity, bias, sign=1):
    """The wrist turns from 2 s to 4 s; a person pushes forward with 5 N from 5 s to 6 s."""
    times = np.arange(700) / 100
    turns = Rotation.from_rotvec(np.outer(np.clip(times - 2, 0, 2), [0.9, 0.5, 0.2]))
    push = np.outer((times >= 5) & (times < 6), [5, 0, 0])
    force = sign * turns.inv().apply(push + 9.80665 * mass * np.array(gravity)) + bias
    return samples(force), [raw(("base", "sensor", turn)) for turn in turns], push


@pytest.mark.parametrize(
    ("mass", "gravity", "bias", "sign"),
    [
        pytest.param(2, (0, 0, -1), (0, 0, 0), 1, id="raw sensor"),
        pytest.param(2, (0, 0, -1), (0, 0, 19.6), 1, id="tared with the tool on"),
        pytest.param(0, (0, 0, -1), (30, -12, 5), 1, id="the driver compensates"),
        pytest.param(2, (1, 0, 0), (30, -12, 5), -1, id="on a wall, negated"),
    ],
)
def test_turning_the_wrist_does_not_move_the_rest_level(mass, gravity, bias, sign):
    recorded, messages, push = turning_wrist(mass, gravity, bias, sign)
    transforms = Transforms()
    transforms.add(messages, recorded.received)
    settings = FrameSettings(frame="base", tool_mass=mass, gravity=gravity, sign=sign)
    force = Reframer(settings, transforms).apply(recorded).force
    np.testing.assert_allclose(force - force[0], push, atol=1e-6)


@pytest.fixture(scope="module")
def noisy_turn():
    noise = np.random.default_rng(0).normal(size=(700, 3))
    recorded, messages, _ = turning_wrist(2, (0, 0, -1), noise)
    recorded.force[100], recorded.force[300] = np.nan, 0
    return recorded, messages


@given(size=st.integers(5, 700))
def test_any_chunking_turns_samples_alike(noisy_turn, size):
    recorded, messages = noisy_turn

    def in_chunks_of(size):
        transforms = Transforms()
        reframer = Reframer(FrameSettings(frame="base", tool_mass=2), transforms)
        for start in range(0, 700, size):
            transforms.add(messages[start : start + size], recorded.received[start : start + size])
            yield reframer.apply(recorded[start : start + size])

    whole = next(in_chunks_of(700)).force
    np.testing.assert_allclose(Samples.join(list(in_chunks_of(size))).force, whole, atol=1e-9)
    assert np.isnan(whole).any(axis=1).sum() == 1
    assert not whole[300].any()


@pytest.mark.parametrize(
    "settings", [{"sign": 0}, {"rotation": (90,)}, {"gravity": (0, 0, 0)}, {"tool_mass": 1}]
)
def test_a_senseless_setting_is_refused_by_name(settings):
    with pytest.raises(NonverbalError, match=next(iter(settings))):
        turned([1, 0, 0], **settings)


@given(SEEDS, st.sampled_from([1, -1]))
def test_three_pushes_settle_any_mounting(seed, sign):
    pushes = sign * Rotation.from_quat(np.random.default_rng(seed).normal(size=4)).as_matrix()
    found = turned(pushes, **orient(*pushes))
    assert (np.diag(found.force) > np.cos(np.radians(16))).all()


def test_two_sloppy_pushes_give_a_square_mounting_or_a_sign():
    assert orient([0.1, -4, 0.5], [7, 1, 0]) == {"sign": 1, "rotation": (0, 0, 90)}
    assert orient([0, 0, 4], [0, 7, 0]) == {"sign": 1, "rotation": (0, 90, 0)}
    assert orient([-4, 0.5, 0], [0, -7, 1]) == {"sign": -1, "rotation": (0, 0, 0)}
    assert (find_sign([4, 1, 1], [0, 7, 2]), find_sign([-4, 1, 1], [0, -7, 2])) == (1, -1)
    with pytest.raises(NonverbalError, match="14 degrees apart"):
        orient([4, 0, 0], [4, 1, 0])
    with pytest.raises(NonverbalError, match="check the sensor's frame"):
        find_sign([0, -4, 0], [7, 0, 0])
