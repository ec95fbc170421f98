"""`play` and `devices`, through real PortAudio."""

import numpy as np
import pytest

from audio_expression.playback.speaker import Device, choose_device
from audio_expression.sound import Sound
from audio_expression.synthesis import render
from nonverbal_common.errors import NonverbalError
from support.audio import ALSA_DEVICES, TAKES, reports_a_gap, watching_the_machine
from support.commands import output, refusal, run
from support.listening import loops, recognise, strongest_hz


def play(pulse, *arguments):
    """What `play` prints. It gives up on a machine that keeps stalling, and is then run again."""
    for _ in range(TAKES):
        with watching_the_machine() as stalls:
            done = run("audio-expression", "play", *arguments, env=pulse.env)
        if not (done.returncode and stalls and reports_a_gap(done.stderr)):
            break
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_play_sounds_a_state_to_its_end_as_often_as_it_is_named(pulse, tmp_path):
    (quick := tmp_path / "quick.yaml").write_text(
        "{states: {stuck: Help}, parameters: {bpm: 300, bpl: 4, bend: down}}"
    )
    with pulse.recording() as recording:
        said = play(pulse, "stuck", "stuck", "--voice", "spot", "--vocabulary", quick)
        recording.catch_up()
    assert said == 2 * "stuck: 300 bpm, 4 beeps, down\n"
    *earlier, (_, loop) = loops(recording.samples)  # an earlier one may have had a gap
    assert earlier and recognise(loop, "spot") == (300, 4, "down")


def test_a_device_that_takes_only_48_khz_stereo_gives_the_same_pitch_and_tempo(pulse, tmp_path):
    # ALSA's AC-3 encoder is such a device. What it is given is copied to a file.
    pulse.alsa_file.write_text(
        f"""{ALSA_DEVICES}pcm.strict {{
            type file file "{tmp_path}/given.%f" format raw
            slave.pcm {{ type a52 rate 48000 channels 2 slavepcm default }}
        }}"""
    )
    if "strict (48000 Hz)" not in output("audio-expression", "devices", env=pulse.env):
        pytest.skip("needs ALSA's a52 plugin")
    play(pulse, "--device", "strict", "--bpm", 300, "--bpl", 2)
    (given,) = tmp_path.glob("given.*")
    kind = {".S16_LE": np.int16, ".S32_LE": np.int32, ".FLOAT_LE": np.float32}[given.suffix]
    samples = np.fromfile(given, kind)
    left, right = samples.reshape(-1, 2).T / np.abs(samples).max()
    assert np.abs(left - right).max() < 1e-3
    _, loop = loops(left)[-1]
    assert recognise(loop) == (300, 2, "flat")
    assert strongest_hz(loop) == pytest.approx(strongest_hz(render(Sound(300, 2))), abs=0.5)


def test_the_commands_name_what_is_missing(pulse):
    assert output("audio-expression", "devices", env=pulse.env).startswith("* 0: default (")
    assert "Choose from 0: default" in refusal(
        "audio-expression", "play", "--device", "usb", env=pulse.env
    )
    assert "the volume is 0" in refusal("audio-expression", "play", "--volume", 0, env=pulse.env)
    for arguments, reason in [
        (["stuck", "--bpm", 140], "not both"),
        (["--voice", "long" * 100], "give jackal, spot"),
        (["sleepy"], "These have: stuck"),
        (["--profile", "nobody"], "no profile 'nobody'"),
    ]:
        assert reason in refusal("audio-expression", "play", *arguments)
    pulse.stop()
    assert "no audio device" in refusal("audio-expression", "play", env=pulse.env)


def test_a_device_is_chosen_by_number_or_by_part_of_its_name():
    names = ["USB Audio (hw:1,0)", "USB Audio 2 (hw:2,0)", "sysdefault", "default"]
    devices = [Device(n, name, 2, 48_000, name == "default") for n, name in enumerate(names)]
    for wanted, number in [("", 3), ("1", 1), ("HW:1", 0), ("default", 3)]:
        assert choose_device(devices, wanted).number == number
    with pytest.raises(NonverbalError, match="more than one"):
        choose_device(devices, "usb")
