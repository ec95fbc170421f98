"""The whole pipeline: chunking, sensors that fail, and taps."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from force_language import load_model
from force_language.contacts.faults import FROZEN, MIXED, SATURATED, ZEROS, FaultMonitor
from force_language.describing.settings import PipelineSettings
from force_language.pipeline import Pipeline
from force_language.samples import Samples
from force_language.simulation.streams import random_phrases, simulate_stream
from nonverbal_common.errors import NonverbalError
from support.streams import OFFSET, Scene

MODEL = load_model()


def heard(samples, chunk=500, **settings):
    pipeline = Pipeline(MODEL, PipelineSettings(**settings))
    return [
        said for part in samples.chunks(chunk) for said in pipeline.feed(part)
    ] + pipeline.finish()


def words(found):
    return [each.description.direction or each.description.phrase for each in found]


def causes(samples, chunk):
    monitor = FaultMonitor()
    for part in samples.chunks(chunk):
        monitor.feed(part)
    return set(monitor.causes(-np.inf, np.inf))


def pressed():
    scene = Scene(8)
    scene.force[:, :2] += np.outer(np.sin(np.pi * (scene.t - 3) / 3) * scene.during(3, 6), [40, 20])
    return scene


def faulty(cause):
    scene = pressed()
    late = scene.during(4, 8)
    if cause == SATURATED:
        scene.force[:, 0] = np.minimum(scene.force[:, 0], OFFSET[0] + 20)
    elif cause == MIXED:
        scene.force[::3] += 6 * late[::3, None]
    else:
        scene.force[late] = scene.force[late][0] * (cause == FROZEN)
    return scene


@pytest.mark.parametrize("chunk", [1, 7, 10_000])
@pytest.mark.parametrize("cause", [ZEROS, FROZEN, SATURATED, MIXED])
def test_each_fault_is_named_in_any_chunking(cause, chunk, caplog):
    assert causes(faulty(cause).samples(), chunk) == {cause}
    assert caplog.text.count(cause) == 1


@pytest.mark.parametrize("cause", [None, ZEROS, FROZEN, SATURATED, MIXED])
def test_only_a_working_sensor_gives_a_wrench_and_a_heading(cause):
    pipeline, scene = Pipeline(MODEL), faulty(cause) if cause else pressed()
    for part in scene.samples()[:1000].chunks(2):
        pipeline.feed(part)
    assert pipeline.fault() == (cause or "")
    assert pipeline.human_wrench.force.any() == (pipeline.heading is not None) == (cause is None)


@given(
    st.integers(0, 1000),
    st.sampled_from([50, 100, 1000]),
    st.sampled_from([0.03, 0.25, 1]),
    st.sampled_from([1e-9, 0.01, 0.05]),
)
def test_a_working_sensor_has_no_fault(seed, rate_hz, noise, resolution):
    samples = simulate_stream(random_phrases(3, seed), seed, rate_hz=rate_hz, noise=noise).samples
    coarse = replace(samples, force=np.round(samples.force / resolution) * resolution)
    assert causes(coarse, 4000) == set()


def test_two_sensors_in_different_frames_are_named_and_give_no_phrase():
    one, other = pressed().samples(frame="a")[::4], pressed().samples(frame="b")[::4]
    pipeline = Pipeline(MODEL)
    pairs = zip(one.chunks(1), other.chunks(1), strict=True)
    assert [said for pair in pairs for part in pair for said in pipeline.feed(part)] == []
    assert pipeline.fault() == MIXED


def test_a_clipped_push_gets_no_confident_direction_and_the_next_does():
    scene = faulty(SATURATED)
    after = Scene(6).push(2, "up")
    samples = Samples.join(
        [
            scene.samples(),
            after.samples(stamp=after.samples().stamp + 8, received=after.samples().received + 8),
        ]
    )
    clipped, whole = heard(samples)
    assert (clipped.clipped, clipped.description.modifier, whole.clipped) == (True, "", False)
    assert clipped.description.confidence < 0.2 < whole.description.confidence


@pytest.mark.parametrize("unused", [[2], [0, 2], [3, 4, 5], [2, 3]])
def test_axes_that_are_always_nan_leave_the_others_working(unused):
    scene, grip = Scene(6).push(2, "left"), (0.0, 0.0, 0.3)
    wrench = np.hstack([scene.force, np.cross(grip, scene.force)])
    wrench[:, unused] = np.nan
    samples = scene.samples(force=wrench[:, :3], torque=wrench[:, 3:])
    assert words(heard(samples, rotation=(0, 0, 90), grip=grip)) == ["backward"]


@pytest.mark.parametrize("grip", [(0, 0.2), (0, 0, 200)])
def test_a_grip_is_three_lengths_in_metres(grip):
    with pytest.raises(NonverbalError, match=r"grip.*metres"):
        PipelineSettings(grip=grip)


def tapped(scene, *times):
    for time in times:
        scene.force[:, 2] -= (
            14 * np.sin(np.pi * (scene.t - time) / 0.05) * scene.during(time, time + 0.05)
        )
    return scene


@pytest.mark.parametrize("chunk", [3, 10_000])
@pytest.mark.parametrize("rate_hz", [100, 1000])
def test_taps_are_told_once_alone_and_during_a_push(rate_hz, chunk):
    scene = tapped(Scene(14, rate_hz=rate_hz).hold(8, 11, "left", 10), 2, 5, 5.25, 9, 9.2)
    found = heard(scene.samples(), chunk * rate_hz // 100)
    assert words(found) == ["tap", "double tap", "double tap", "left"]
    assert found[2].contact.start == pytest.approx(9, abs=0.1)


@pytest.mark.parametrize("seconds", [0.03, 0.05, 0.06])
@pytest.mark.parametrize("held", [0, 20])
def test_two_flat_topped_taps_are_a_double_tap(seconds, held):
    scene = Scene(8).hold(2, 6, "forward", held)
    for time in (4, 4.25):
        scene.force[:, 2] -= 15 * scene.during(time, time + seconds)
    assert words(heard(scene.samples())).count("double tap") == 1


def test_steady_footfalls_stop_being_double_taps():
    found = heard(tapped(Scene(12), *np.arange(2, 10, 0.5)).samples())
    assert [
        each for each in found if each.description.kind == "double tap" and each.contact.start > 3
    ] == []


def test_single_samples_give_the_same_phrases_as_one_chunk():
    asked = random_phrases(4, seed=3)
    samples = simulate_stream(asked, seed=3, noise=0.25).samples
    one_by_one, at_once = heard(samples, 1), heard(samples, len(samples))
    assert [s.description.phrase for s in one_by_one] == [s.description.phrase for s in at_once]
    assert words(at_once) == [phrase.direction for phrase in asked]


def test_a_push_that_lacks_its_end_gets_a_direction_and_no_adverb():
    (said,) = heard(Scene(3.4).push(3, "forward", "harshly").samples())
    assert (said.description.phrase, said.remarks) == ("forward", ["cut short"])


def test_a_wrench_is_not_repeated_while_every_sample_is_nan():
    pipeline, samples = Pipeline(MODEL), pressed().samples()
    pipeline.feed(samples[:800])
    assert pipeline.human_wrench.force.any()
    pipeline.feed(replace(samples[800:802], force=np.full((2, 3), np.nan)))
    assert not len(pipeline.human_wrench)


def test_the_pipeline_loads_no_heavy_library():
    code = "import sys, force_language.pipeline; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "pandas", "torch"} & set(loaded)
