"""What the synthesiser makes, measured by an ear that knows nothing of it."""

import subprocess
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, signal

from audio_expression.sound import BENDS, RANGES, TIMBRES, Sound
from audio_expression.synthesis import load_voice, render
from audio_expression.synthesis.cues import CUES
from audio_expression.vocabulary import STUDY_VOCABULARY, load_vocabulary
from nonverbal_common.errors import NonverbalError
from support.commands import output, refusal
from support.data import ROOT
from support.listening import a_weighted_db, notes, recognise, small_speaker, strongest_hz

RATE = 16_000
any_sound = st.builds(
    Sound,
    bend=st.sampled_from(BENDS),
    timbre=st.sampled_from(TIMBRES),
    **{name: st.integers(*span) for name, span in RANGES.items()},
)


def pluck(hz=440, seconds=0.4, rate=44_100, overtones=4):
    """A note that dies away, with silence on both sides."""
    t = np.arange(int(seconds * rate)) / rate
    note = sum(np.sin(2 * np.pi * hz * k * t) / k for k in range(1, overtones + 1))
    return np.pad(0.4 * np.exp(-6 * t) * note, rate // 10)


@pytest.fixture(scope="module", params=["jackal", "spot", "sample"])
def voice(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("voice") / "pluck.wav"
    soundfile.write(path, pluck(), 44_100)
    return load_voice(path if request.param == "sample" else request.param)


def test_the_27_sounds_are_told_apart_and_equally_loud_on_a_small_speaker(voice):
    loops = {sound: render(sound, voice, RATE) for sound in STUDY_VOCABULARY.sounds}
    for sound, loop in loops.items():
        heard = recognise(loop, "spot" if voice.name == "spot" else "jackal", RATE)
        assert heard == (sound.bpm, sound.bpl, sound.bend)
    assert np.ptp([a_weighted_db(loop, RATE) for loop in loops.values()]) < 3


@pytest.mark.parametrize("name", ["jackal", "spot"])
def test_stuck_is_as_loud_as_the_delivery_robots_other_sounds_and_the_cues(name):
    states = load_vocabulary(ROOT / "config" / "vocabularies" / "delivery.yaml").states
    levels = {key: a_weighted_db(render(it.sound, name, RATE), RATE) for key, it in states.items()}
    assert max(levels.values()) - levels["stuck"] < 2
    for cue in CUES.values():
        assert a_weighted_db(cue.render(RATE), RATE) == pytest.approx(levels["stuck"], abs=3)


@pytest.mark.parametrize("rate", [8_000, 48_000])
def test_the_cues_differ_and_are_shorter_than_any_states_sound(rate):
    cues = [cue.render(rate) for cue in CUES.values()]
    assert [len(notes(cue, rate)) for cue in cues] == [2, 3, 1]
    shortest = np.flatnonzero(render(Sound(RANGES["bpm"][1]), "spot", rate))[-1]
    assert all(len(cue) < 0.6 * shortest and cue[0] == cue[-1] == 0 for cue in cues)


@pytest.mark.parametrize(("beeps", "beats_apart"), [(2, 0.56), (4, 0.31)])
def test_beeps_are_spaced_as_in_the_study(voice, beeps, beats_apart):
    starts = [start for start, _ in notes(render(Sound(100, beeps), voice, RATE), RATE)]
    assert np.diff(starts) == pytest.approx(beats_apart * 0.6, abs=0.005)


@given(any_sound)
def test_any_sound_is_a_seamless_loop_without_clicks_or_clipping(voice, sound):
    rate = 24_000
    loop = render(sound, voice, rate)
    assert len(loop) == round(8 * 60 / sound.bpm * rate)
    assert loop[0] == 0
    assert not loop[-rate // 5 :].any()
    assert np.abs(loop).max() < 0.96
    assert a_weighted_db(loop, rate) == pytest.approx(-21.5, abs=3 if sound.pitch >= 0 else 6)
    # Nothing is made above 9 kHz, so what is there is a click or an alias.
    above = signal.sosfilt(
        signal.ellip(10, 1, 100, 10_500, "highpass", fs=rate, output="sos"), loop
    )
    assert np.abs(above).max() < 0.002


def test_any_rate_gives_the_same_sound(voice):
    """An alias would be a tone that the rendering at a high rate lacks."""

    def spectrogram(rate):
        loop = signal.resample_poly(render(Sound(180, 2, "up"), voice, rate), 8_000, rate)
        return np.abs(signal.stft(loop[:21_000], nperseg=256)[2][:110])

    reference = spectrogram(192_000)
    for rate in (8_000, 22_050, 44_100, 96_000):
        ours = spectrogram(rate)
        audible = ours > 0.01 * ours.max()
        assert (ours[audible] < 2 * ndimage.maximum_filter(reference, 3)[audible]).all(), rate
        assert np.corrcoef(ours.ravel(), reference.ravel())[0, 1] > 0.97, rate


def test_pitch_transposes_and_tempo_does_not(voice):
    hz = strongest_hz(small_speaker(render(Sound(100), voice, RATE), RATE), RATE)
    for sound, ratio in [(Sound(180), 1), (Sound(pitch=7), 2 ** (7 / 12))]:
        heard = strongest_hz(small_speaker(render(sound, voice, RATE), RATE), RATE)
        assert heard == pytest.approx(hz * ratio, rel=0.005)


@pytest.mark.parametrize(("parameter", "levels"), [("timbre", TIMBRES), ("bend", BENDS)])
def test_every_two_levels_differ_on_a_small_speaker(voice, parameter, levels):
    def spectrogram(level):
        loop = render(replace(Sound(), **{parameter: level}), voice, RATE)
        frames = np.abs(signal.stft(small_speaker(loop, RATE), nperseg=2048)[2])
        return frames / np.linalg.norm(frames)

    for one, other in combinations(map(spectrogram, levels), 2):
        assert np.linalg.norm(one - other) > 0.45


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
def test_a_sample_in_any_format_keeps_its_pitch(tmp_path, suffix):
    path = tmp_path / f"mein Ton ü.{suffix}"
    soundfile.write(path, np.column_stack([pluck(523)] * 2), 44_100)
    loop = render(Sound(140, 2), path, RATE)
    assert strongest_hz(loop, RATE) == pytest.approx(523, rel=0.01)
    assert recognise(loop, rate=RATE) == (140, 2, "flat")


def test_a_format_that_soundfile_lacks_is_decoded_by_ffmpeg(tmp_path):
    soundfile.write(tmp_path / "tone.wav", pluck(523), 44_100)
    try:
        subprocess.run(
            ["ffmpeg", "-v", "0", "-i", "tone.wav", "tone.m4a"], cwd=tmp_path, check=True
        )
    except FileNotFoundError:
        pytest.skip("needs ffmpeg")
    loop = render(Sound(), load_voice(tmp_path / "tone.m4a"), RATE)
    assert strongest_hz(loop, RATE) == pytest.approx(523, rel=0.01)


@pytest.mark.parametrize(
    ("samples", "hz"),
    [
        (pluck(880, seconds=0.06), 880),
        (np.tile(pluck(440), 60), 440),
        (0.003 * pluck(440) + 0.2, 440),
        (pluck(5_000, overtones=1), 1_250),
    ],
    ids=["a blip", "many notes, past the limit", "faint, with an offset", "a whistle"],
)
def test_an_awkward_sample_still_makes_a_clear_voice(tmp_path, samples, hz):
    soundfile.write(tmp_path / "odd.wav", samples, 44_100, subtype="FLOAT")
    voice = load_voice(tmp_path / "odd.wav")
    assert strongest_hz(render(Sound(), voice, RATE), RATE) == pytest.approx(hz, rel=0.01)
    for bend in ("down", "flat", "up"):
        assert recognise(render(Sound(100, 4, bend), voice, RATE), rate=RATE) == (100, 4, bend)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (np.zeros(9_000), "silent"),
        (np.zeros(0), "silent"),
        (np.full(9_000, np.nan), "damaged"),
        (np.eye(1, 9_000, 4_000)[0], "sounds for less than"),
        (b"not audio", "cannot decode"),
        (b"", "cannot decode"),
    ],
)
def test_a_file_that_cannot_be_a_voice_is_refused(tmp_path, content, reason):
    path = tmp_path / "bad.wav"
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        soundfile.write(path, content, 44_100, subtype="FLOAT")
    with pytest.raises(NonverbalError, match=reason):
        load_voice(path)


def test_render_writes_one_loop(tmp_path):
    flags = ["--voice", "spot", "--bpm", 180, "--bpl", 4, "--bend", "down"]
    output("audio-expression", "render", *flags, "--rate", 22_050, "-o", tmp_path / "loop.wav")
    loop, rate = soundfile.read(tmp_path / "loop.wav")
    assert len(loop) == 22_050 * 8 / 3
    assert recognise(loop, "spot", rate) == (180, 4, "down")


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--bend", "sideways"], "down, half-down, flat"),
        (["--bpm", 0], "bpm"),
        (["--voice", "husky"], "jackal, spot"),
        (["--rate", 10**9], "rate must be"),
    ],
)
def test_render_refuses_a_bad_flag_and_writes_nothing(tmp_path, flags, reason):
    assert reason in refusal("audio-expression", "render", *flags, "-o", tmp_path / "loop.wav")
    assert not (tmp_path / "loop.wav").exists()
