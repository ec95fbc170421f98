"""Sounds against a recording of a corridor."""

import re

import numpy as np
import pytest
import soundfile
from scipy import signal

from audio_expression.sound import Sound
from audio_expression.synthesis import VOICES, render
from audio_expression.synthesis.audibility import choices, margin, masking_levels, playback_gain
from nonverbal_common.errors import NonverbalError
from support.commands import output

RATE = 44_100
JACKAL = VOICES["jackal"]


def corridor(folder, level=0.02, band=(100, 700)):
    """Ventilation: a low rumble."""
    noise = np.random.default_rng(0).normal(size=5 * RATE)
    noise = signal.sosfilt(signal.butter(3, band, "bandpass", fs=RATE, output="sos"), noise)
    soundfile.write(folder / "corridor.flac", level * noise / noise.std(), RATE)
    return folder / "corridor.flac"


def test_a_corridor_ten_times_as_loud_costs_20_db(tmp_path):
    quiet, loud = (margin(Sound(), JACKAL, masking_levels(corridor(tmp_path, level)))
                   for level in (0.01, 0.1))  # fmt: skip
    assert quiet - loud == pytest.approx(20, abs=0.1)


@pytest.mark.parametrize(("seconds", "cost"), [(0.1, 0), (2.5, 20)], ids=["a door", "chatter"])
def test_only_a_noise_that_lasts_hides_a_sound(tmp_path, seconds, cost):
    quiet = masking_levels(corridor(tmp_path))
    noise, _ = soundfile.read(corridor(tmp_path))
    noise[RATE : round((1 + seconds) * RATE)] *= 10
    soundfile.write(tmp_path / "busy.wav", noise, RATE, subtype="FLOAT")
    busy = masking_levels(tmp_path / "busy.wav")
    lost = margin(Sound(), JACKAL, quiet) - margin(Sound(), JACKAL, busy)
    assert lost == pytest.approx(cost, abs=1)


def test_white_noise_has_the_level_of_its_bandwidth(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 10 * RATE)
    soundfile.write(tmp_path / "white.wav", noise, RATE)
    width_at_1_khz = 1000 * (2 ** (1 / 6) - 2 ** (-1 / 6))
    expected = 10 * np.log10(0.1**2 * width_at_1_khz / (RATE / 2))
    assert masking_levels(tmp_path / "white.wav")[5] == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize(("band", "higher_is_better"), [((100, 700), True), ((900, 5000), False)])
def test_the_better_pitch_is_away_from_the_noise(tmp_path, band, higher_is_better):
    masking = masking_levels(corridor(tmp_path, band=band))
    low, _, high = choices({"progressing": Sound()}, [JACKAL], masking)
    assert (high.weakest > low.weakest) == higher_is_better


def test_a_recording_of_the_robot_gives_its_level(tmp_path):
    speaker = signal.butter(4, 400, "highpass", fs=RATE, output="sos")
    heard = 0.1 * signal.sosfilt(speaker, render(Sound(180, 4, "down"), "spot", RATE))
    soundfile.write(tmp_path / "robot.wav", heard, RATE)
    assert playback_gain(tmp_path / "robot.wav") == pytest.approx(-20, abs=0.5)


@pytest.mark.parametrize(
    ("samples", "rate", "reason"),
    [(np.zeros(RATE), RATE, "silent"), (np.sin(np.arange(99)), RATE, "shorter than 1 s"),
     (np.sin(np.arange(9000)), 8000, "16 kHz or more")],
)  # fmt: skip
def test_a_useless_recording_is_refused(tmp_path, samples, rate, reason):
    soundfile.write(tmp_path / "bad.wav", samples, rate)
    with pytest.raises(NonverbalError, match=reason):
        masking_levels(tmp_path / "bad.wav")


def test_the_command_gives_each_states_margin_and_advice(tmp_path):
    said = output("audio-expression", "audibility", corridor(tmp_path))
    assert re.findall(r"(\w+) +\+\d+ dB", said) == ["stuck", "accomplished", "progressing"]
    assert "12 semitones higher, would lift the weakest sound by" in said
