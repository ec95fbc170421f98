"""`import`, on archives made to the description of the authors' own."""

import os
import pickle
import shutil
import zipfile

import numpy as np
import pytest

from force_language.training import archive
from force_language.training.archive import read_archive
from force_language.training.dataset import load_dataset
from force_language.vocabulary import Phrase
from nonverbal_common.errors import NonverbalError
from support.commands import output, refusal

# Time, then 1 N to the right, 2 N forward and 3 N up.
FORCE = np.vstack([np.arange(20) / 100, np.outer([1, 2, 3], np.ones(20))])


def record(**changes):
    words = {"first_cartesian_direction": "right", "second_cartesian_direction": "forward"}
    return {"user_id": 0, "trial_number": 0, "adverb": "softly", "force": FORCE} | words | changes


def folder_of(tmp_path, *contents):
    folder = tmp_path / "trials"
    folder.mkdir()
    for number, content in enumerate(contents):
        stored = content if isinstance(content, bytes) else pickle.dumps(content)
        (folder / f"{number}.pkl").write_bytes(stored)
    return folder


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_trials_come_in_order_and_in_our_axes(tmp_path, packing):
    plain = record(trial_number=2, adverb="", second_cartesian_direction="")
    folder = folder_of(
        tmp_path, record(user_id=1), record(trial_number=10), plain, record(user_id=10)
    )
    (folder / "._0.pkl").write_bytes(b"\0\5\26\7")
    path = shutil.make_archive(tmp_path / "all", packing, tmp_path, "trials") if packing else folder
    assert "3 trials of 2 people" in output("force-language", "import", path, tmp_path / "set")
    trials = load_dataset(tmp_path / "set")
    assert [trial.trial_id for trial in trials] == ["p2f_0_02", "p2f_0_10", "p2f_1_00"]
    assert [t.phrase for t in trials[:2]] == [
        Phrase("", "right"),
        Phrase("softly", "forward right"),
    ]
    assert (trials[0].force[0].tolist(), trials[0].rate_hz) == ([2, -1, 3], 100)


@pytest.mark.parametrize("protocol", range(6))
@pytest.mark.parametrize("force", [FORCE, np.asfortranarray(FORCE), FORCE.astype(">f4")])
def test_every_way_that_numpy_pickles_reads(tmp_path, protocol, force):
    values = record(user_id=np.int64(3), adverb=np.str_(""), force=force, spare=np.empty(0))
    (trial,) = read_archive(folder_of(tmp_path, pickle.dumps(values, protocol)))
    assert (trial.participant, trial.phrase.modifier) == ("3", "")
    assert trial.force.tolist() == [[2, -1, 3]] * 20


@pytest.mark.parametrize("package", [b"numpy.core", b"numpy._core"])
def test_pickles_of_numpy_1_and_2_read(tmp_path, package):
    content = pickle.dumps(record(), 2).replace(b"numpy._core", b"numpy.core")
    assert len(read_archive(folder_of(tmp_path, content.replace(b"numpy.core", package)))) == 1


def test_code_in_a_pickle_is_refused_and_never_run(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    folder = folder_of(tmp_path, record(), record(trial_number=1, extra=MakesAFolder()))
    message = refusal("force-language", "import", folder, tmp_path / "set")
    assert "1.pkl" in message and "mkdir" in message
    assert not (tmp_path / "ran").exists() and not (tmp_path / "set").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (record(), "another file holds trial 0"),
        (record(user_id="ann"), "whole number under 'user_id'"),
        ({"user_id": 1, "trial_number": 0}, "no text under 'adverb'"),
        (record(user_id=1, force=FORCE.T), "not a 4 x n array"),
        (record(user_id=1, force=FORCE[:, :0]), "at least two samples"),
        (record(user_id=1, force=FORCE * [[1], [1], [1], [np.nan]]), "finite"),
        (record(user_id=1, force=FORCE.astype(object)), "not of numbers or text"),
        (record(user_id=1, second_cartesian_direction="left"), "not a direction"),
        ([1, 2], "does not hold a dict"),
        (pickle.dumps(record())[:200], "damaged"),
        (b"\x80\x04\x8e" + (2**40).to_bytes(8, "little"), "damaged"),
        (b"\x80\x04}r\xff\xff\xff\x7f.", "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_trial_is_refused_by_name(tmp_path, content, cause):
    with pytest.raises(NonverbalError, match=rf"'1\.pkl'.*{cause}"):
        read_archive(folder_of(tmp_path, record(), content))


def test_an_archive_that_is_too_large_or_cut_short_is_refused(tmp_path):
    path = tmp_path / "all.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("0.pkl", bytes(archive.MAX_PICKLE_BYTES + 1))
    with pytest.raises(NonverbalError, match="over the limits"):
        read_archive(path)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(NonverbalError, match="not a whole zip or tar file"):
        read_archive(path)
