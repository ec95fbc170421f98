import os
import re
import subprocess
import sys

import soundfile

from support.data import ROOT


def demo(folder, *arguments):
    (folder / "no_devices.conf").write_text("pcm.default { type hw; card 31 }\n")
    return subprocess.run(
        [sys.executable, ROOT / "tools" / "demo.py", *arguments],
        cwd=folder,
        env=os.environ | {"ALSA_CONFIG_PATH": str(folder / "no_devices.conf")},
        capture_output=True,
        text=True,
    )


def test_the_demo_describes_pushes_and_writes_the_sounds_that_it_learned(tmp_path):
    done = demo(tmp_path)
    assert done.returncode == 0, done.stderr
    phrases = re.findall(r"^ +(?:\w+ly )?(.*?) +peak", done.stdout, re.MULTILINE)
    assert phrases == ["forward", "left", "up", "backward right", "down"]
    for state in ("stuck", "accomplished", "progressing"):
        samples, _ = soundfile.read(tmp_path / "demo_output" / f"{state}.wav")
        assert abs(samples).max() > 0.05


def test_the_demo_names_a_missing_recording(tmp_path):
    done = demo(tmp_path, "nowhere.bag")
    (message,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "nowhere.bag" in message
