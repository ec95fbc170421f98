"""The default model: describing, generating, loading and calibrating."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.speed.row import Row, median_ms
from force_language import load_model
from force_language.language.embeddings import language_model
from force_language.language.grammar import parse
from force_language.language.stop_words import is_stop
from force_language.models.calibration import PROMPTS, calibrate, save_calibration
from force_language.models.trial import Trial
from force_language.simulation.streams import simulate_push

CONTACTS = [(0.05, 20), (2, 100), (2, 1000), (60, 100), (60, 10_000)]
TEXTS = {
    "in the vocabulary": "softly forward",
    "a sentence with a typo": "please move it carefully to the left and foward",
    "held for 10 s": "keep going slowly forward",
}


def measure(folder: Path) -> Iterator[Row]:
    model, rng = load_model(), np.random.default_rng(0)
    for seconds, rate_hz in CONTACTS:
        force = rng.normal(5, 1, (round(seconds * rate_hz), 3))
        ours = median_ms(partial(model.describe, force, rate_hz), 101)
        yield Row(f"describe {seconds:g} s at {rate_hz:,} Hz", "Python", ours, "ms", at_most=1)

    encode = partial(language_model().encode, "Move softly forward.", show_progress_bar=False)
    sbert = median_ms(encode, 11)
    for name, text in TEXTS.items():
        ours = median_ms(lambda text=text: (parse.cache_clear(), model.generate(text)), 101)
        yield Row(f"text to force, {name}", "Python", ours, "ms", sbert, "one SBERT encoding", 0.2)
    for count in (1, 1000):
        chat = "could you move the tray a little to the left " * count
        ours = median_ms(partial(is_stop, chat), 101)
        yield Row(f"look for a stop word in {len(chat):,} characters", "Python", ours, "ms")

    yield Row("load the model", "Python", median_ms(load_model), "ms")
    for repeats in (1, 50):
        trials = [Trial("", "", "", p, simulate_push(p, rng), 100) for p in PROMPTS * repeats]
        ours = median_ms(lambda trials=trials: save_calibration("a", calibrate(model, trials)), 3)
        yield Row(f"calibrate on {len(trials)} pushes", "Python", ours, "ms")
        ours = median_ms(partial(load_model, person="a"), 3)
        yield Row(f"load a calibration of {len(trials)} pushes", "Python", ours, "ms")

    torch = median_ms(partial(subprocess.check_call, [sys.executable, "-c", "import torch"]), 3)
    program = Path(sys.executable).with_name("force-language")
    for rate in ("100", "10000"):
        line = [program, "generate", "slowly up", "--rate", rate, "-o", folder / "force.csv"]
        ours = median_ms(partial(subprocess.check_call, line, stderr=subprocess.DEVNULL), 3)
        yield Row(f"generate at {rate} Hz", "command", ours, "ms", torch, "importing torch", 0.5)
