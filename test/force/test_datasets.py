"""Data sets read as people save them, and keep every acknowledged trial."""

import errno
import gzip
import itertools
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from force_language.models.trial import Trial, impulse_curve
from force_language.training.dataset import (
    append_trial,
    load_dataset,
    recorded_trials,
    save_dataset,
)
from force_language.vocabulary import DIRECTIONS, Phrase
from nonverbal_common.errors import NonverbalError
from support.data import real_data
from support.trials import contents, simulated_trials

TRIALS = "trial_id,participant,phrase,modifier,direction\na,ann,softly up,softly,up\n"
FORCES = "trial_id,t,fx,fy,fz\na,0,0,0,1.5\na,0.01,0,0,2.5\na,0.02,0,0,3.5\n"
PUSH = np.ones((50, 3))
UP = Phrase("", "up")


def written(folder, trials=TRIALS, forces=FORCES):
    (folder / "trials.csv").write_text(trials, newline="")
    (folder / "forces.csv").write_text(forces, newline="")
    return folder


def test_the_real_set_reads_without_a_version_mark():
    trials = load_dataset(real_data("pushes"))
    assert (len(trials), len({trial.participant for trial in trials})) == (336, 8)
    assert sum(trial.phrase.modifier == "" for trial in trials) == 144
    assert {trial.rate_hz for trial in trials} == {100}


@pytest.mark.parametrize("rate_hz", [50, 100, 1000])
def test_the_impulse_curve_integrates_four_seconds(rate_hz):
    assert impulse_curve(np.full((9 * rate_hz, 3), 2.0), rate_hz)[-1] == pytest.approx([8] * 3)
    short = impulse_curve(np.full((rate_hz, 3), 2.0), rate_hz)
    assert short[64:] == pytest.approx(np.full((192, 3), 2), abs=0.04)


def test_a_spreadsheets_copy_reads_the_same(tmp_path):
    clean = contents(load_dataset(written(tmp_path)))
    trials = "\ufeffTrial ID;Participant;Phrase;Modifier;Direction\r\na;ann;softly up;Softly;UP\r\n"
    forces = "trial_id;t (ms);Fx (N);Fy (N);Fz (N)\na;0;0;0;1,5\na;10;0;0;2,5\na;20;0;0;3,5\n"
    assert contents(load_dataset(written(tmp_path, trials, forces))) == clean


def test_uneven_times_are_resampled(tmp_path):
    (trial,) = load_dataset(written(tmp_path, forces=FORCES.replace("0.01,0,0,2.5", "0.005,0,0,2")))
    assert trial.force[:, 2] == pytest.approx([1.5, 2.5, 3.5])


@pytest.mark.parametrize(
    ("trials", "forces", "cause"),
    [
        (TRIALS.replace(",up\n", ",up down\n"), FORCES, "line 2.*'up down' is not a direction"),
        (TRIALS.replace("softly,up", "up,up"), FORCES, "cannot be a modifier"),
        (TRIALS + "a,bob,up,,up\n", FORCES, "line 3.*listed twice"),
        (TRIALS + "b,bob,up,,up\n", FORCES, "'b': it has no rows in forces.csv"),
        (TRIALS.splitlines()[0], FORCES, "lists no trials"),
        (TRIALS, FORCES + "a,0,0,0,1\n", "rising times"),
        (TRIALS, FORCES.replace("0.01", "10").replace("0.02", "20"), "must be in seconds"),
        (TRIALS, FORCES.replace("2.5", "nan"), "line 3.*finite"),
        (TRIALS, FORCES.replace("2.5", "1e30"), "at most 100,000"),
        (TRIALS, FORCES.replace("fz", "fz,tx").replace(".5", ".5,1"), "torques must be finite"),
    ],
)
def test_a_faulty_set_is_refused_with_the_cause(tmp_path, trials, forces, cause):
    with pytest.raises(NonverbalError, match=cause):
        load_dataset(written(tmp_path, trials, forces))


def test_a_later_version_is_neither_read_nor_added_to(tmp_path):
    append_trial(tmp_path, "ann", UP, PUSH, 100)
    mark = tmp_path / "dataset.json"
    mark.write_text(mark.read_text().replace('"version": 2', '"version": 3'))
    for use in (load_dataset, lambda folder: append_trial(folder, "ann", UP, PUSH, 100)):
        with pytest.raises(NonverbalError, match="version 3"):
            use(tmp_path)


@given(
    force=arrays(float, (5, 3), elements=st.floats(-500, 500)),
    rate_hz=st.sampled_from([12.5, 100, 333.25, 7000]),
    direction=st.sampled_from(DIRECTIONS),
    modifier=st.sampled_from(["", "softly", "like a feather", "null"]),
    text=st.sampled_from(["", '=1+1, "up"', "#up", "NA"]),
)
def test_a_saved_or_appended_trial_loads_back_equal(
    tmp_path_factory, force, rate_hz, direction, modifier, text
):
    folder = tmp_path_factory.mktemp("set")
    phrase = Phrase(modifier, direction)
    save_dataset(folder, [saved := Trial("a", "007", text, phrase, force, rate_hz)])
    appended = append_trial(folder, "007", phrase, force, rate_hz)
    assert contents(load_dataset(folder)) == contents([saved, appended])


def test_a_recording_can_be_redone_and_resumed(tmp_path):
    assert recorded_trials(tmp_path / "new") == []
    first, second = (append_trial(tmp_path, "ann", UP, PUSH * n, 100) for n in (1, 2))
    again = append_trial(tmp_path, "ann", UP, PUSH * 3, 100, replacing=first.trial_id)
    assert contents(recorded_trials(tmp_path)) == contents([second, again])
    assert first.trial_id not in (tmp_path / "forces.csv").read_text()


def test_a_packed_set_without_a_last_newline_can_be_added_to(tmp_path):
    (tmp_path / "trials.csv").write_text(TRIALS.strip())
    (tmp_path / "forces.csv.gz").write_bytes(gzip.compress(FORCES.strip().encode()))
    before = load_dataset(tmp_path)
    added = append_trial(tmp_path, "bob", UP, PUSH, 100)
    assert contents(load_dataset(tmp_path)) == contents([*before, added])


def test_torque_is_kept_beside_the_trials_of_version_1(tmp_path):
    before = load_dataset(written(tmp_path, forces=FORCES.replace("a,0.01", "\na,0.01")))
    added = [append_trial(tmp_path, "bob", UP, PUSH, 100, torque=each) for each in (PUSH / 4, None)]
    assert contents(load_dataset(tmp_path)) == contents([*before, *added])
    assert [trial.torque is None for trial in load_dataset(tmp_path)] == [True, False, True]


def test_a_set_with_columns_of_its_own_is_left_as_it_is(tmp_path):
    noted = TRIALS.replace("direction", "direction,note").replace(",up\n", ",up,tired\n")
    written(tmp_path, noted)
    for use in (recorded_trials, lambda folder: append_trial(folder, "ann", UP, PUSH, 100)):
        with pytest.raises(NonverbalError, match="Record into a new folder"):
            use(tmp_path)
    with pytest.raises(NonverbalError, match="holds a data set already"):
        save_dataset(tmp_path, simulated_trials(2))
    assert [(tmp_path / f).read_text() for f in ("trials.csv", "forces.csv")] == [noted, FORCES]


def test_recorders_can_share_a_set(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        added = list(pool.map(lambda n: append_trial(tmp_path, "a", UP, PUSH * n, 100), range(12)))
    assert sorted(contents(load_dataset(tmp_path))) == sorted(contents(added))


@pytest.mark.parametrize("redo", [False, True])
def test_a_disk_that_fills_at_any_write_loses_nothing(tmp_path, monkeypatch, redo):
    sync = os.fsync
    for writes_left in range(7):
        folder, calls = tmp_path / str(writes_left), itertools.count(writes_left, -1)
        old = append_trial(folder, "ann", UP, PUSH, 100)

        def sync_until_full(descriptor, calls=calls):
            if next(calls) <= 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            sync(descriptor)

        after = [2] if redo else [1, 2]
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", sync_until_full)
            try:
                append_trial(
                    folder, "ann", UP, PUSH * 2, 100, replacing=old.trial_id if redo else ""
                )
                allowed = [after]
            except NonverbalError as error:
                assert "No space left" in str(error)
                allowed = [[1], after]
        append_trial(folder, "ann", UP, PUSH * 3, 100)
        *kept, last = [trial.force.sum() / PUSH.size for trial in load_dataset(folder)]
        assert kept in allowed and last == 3


RECORDER = """
import sys, pathlib, numpy
from force_language.training.dataset import append_trial
from force_language.vocabulary import Phrase
folder = pathlib.Path(sys.argv[1])
while True:
    trial = append_trial(folder, "ann", Phrase("", "up"), numpy.ones((50, 3)), 100)
    print(trial.trial_id, flush=True)
"""


@pytest.mark.parametrize("kills", [4, pytest.param(100, marks=pytest.mark.soak)])
def test_kills_at_random_moments_lose_no_acknowledged_trial(tmp_path, kills):
    rng, acknowledged = random.Random(0), set()
    for _ in range(kills):
        command = [sys.executable, "-c", RECORDER, tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as recorder:
            acknowledged.add(recorder.stdout.readline().strip())
            time.sleep(rng.uniform(0, 0.03))
            recorder.kill()
            acknowledged.update(recorder.stdout.read().split())
        trials = recorded_trials(tmp_path)
        assert acknowledged <= {trial.trial_id for trial in trials}
        assert all(np.array_equal(trial.force, PUSH) for trial in trials)
