"""Every command replaces only a file of the kind that it writes, and never one of its inputs."""

import importlib
import inspect
import shutil
from pathlib import Path

import pytest

import audio_expression.cli
import force_language.cli
from force_language.simulation import simulate_stream
from force_language.training.dataset import save_dataset
from force_language.vocabulary import Phrase
from nonverbal_common.tables import csv_bytes
from support import commands
from support.bags import wrench_messages, write_bag
from support.data import ROOT
from support.study_tables import write_study_tables
from support.trials import simulated_trials

PROGRAMS = {"force-language": force_language.cli, "audio-expression": audio_expression.cli}
# Each command line, and a file that it writes.
WRITERS = {
    "force-language generate up -o out.csv": "out.csv",
    "force-language generate up --plot out.svg": "out.svg",
    "force-language generate up --plot out.pdf": "out.pdf",
    "force-language describe pushes.csv --plot out.png": "out.png",
    "force-language check pushes.csv --expect out.yaml --update": "out.yaml",
    "force-language train trials --model constant -o out.bin": "out.bin",
    "audio-expression render -o out.wav": "out.wav",
    "audio-expression profiles export ada out.json": "out.json",
    "audio-expression fit-prior tables -o out.json": "out.json",
    "audio-expression export study -o .": "recognition.csv",
}
# These take too long to run whole here, need a person, or never replace anything.
REFUSED_AT_ONCE = [
    ("force-language evaluate trials -o .", "results.md"),
    ("force-language evaluate trials -o .", "results.csv"),
    ("force-language evaluate trials -o .", "heatmaps.png"),
    ("force-language train-filter -o out.bin", "out.bin"),
    ("force-language orient --config out.yaml", "out.yaml"),
    ("force-language record . --participant 1", "trials.csv"),
    ("audio-expression analyze study -o out.html", "out.html"),
    ("audio-expression simulate --plot out.png", "out.png"),
    ("audio-expression states run.bag --expect out.yaml --update", "out.yaml"),
    ("audio-expression study . --init", "study.yaml"),
]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    stream = simulate_stream([Phrase("softly", "forward")])
    rows = [(t, *force) for t, force in zip(stream.t, stream.samples.force, strict=True)]
    (folder / "pushes.csv").write_bytes(csv_bytes(["t", "fx", "fy", "fz"], rows))
    write_bag(folder / "run", wrench_messages(stream.samples[:20]), "ros1")
    save_dataset(folder / "trials", simulated_trials())
    shutil.copytree(ROOT / "test/audio/stored/study", folder / "study")
    shutil.copytree(ROOT / "test/audio/stored/listeners", folder / "data/nonverbal_hri/listeners")
    write_study_tables(folder / "tables", people=2)
    return folder


@pytest.fixture
def run(inputs, tmp_path, monkeypatch):
    """Runs a command line among the inputs, and gives its error, if any."""
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(line):
        done = commands.run(*line.split())
        return done.stderr if done.returncode else ""

    return run


def test_every_command_with_an_option_to_write_is_tried_here():
    tried = [line.split() for line in (*WRITERS, *dict(REFUSED_AT_ONCE))]
    for program, cli in PROGRAMS.items():
        for name in set(cli.COMMANDS) - {"import"}:
            module = importlib.import_module(f"{cli.__name__}.{name.replace('-', '_')}")
            parameters = inspect.signature(module.command).parameters
            for parameter, flag in {"output": "-o", "plot": "--plot", "update": "--update"}.items():
                if parameter in parameters:
                    assert [w for w in tried if w[:2] == [program, name] and flag in w], (
                        name,
                        flag,
                    )


@pytest.mark.parametrize(("line", "written"), [*WRITERS.items(), *REFUSED_AT_ONCE])
def test_a_file_of_another_kind_is_never_replaced(run, line, written):
    for other in (Path("run.bag"), Path("pushes.csv"), Path("study/design.json")):
        shutil.copy(other, written)
        assert written in run(line)
        assert Path(written).read_bytes() == other.read_bytes()


@pytest.mark.parametrize(("line", "written"), WRITERS.items())
def test_an_empty_file_and_a_commands_own_output_are_replaced(run, line, written):
    Path(written).touch()
    assert run(line) == ""
    assert Path(written).stat().st_size
    assert run(line) == ""


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("force-language train trials -o {}", "trials/forces.csv"),
        ("audio-expression render --voice voice.wav -o {}", "voice.wav"),
        ("audio-expression profiles export ada {}", "data/nonverbal_hri/listeners/ada/1.json"),
    ],
)
def test_an_input_is_never_replaced_under_any_name(run, line, kept):
    assert run("audio-expression render --bpm 180 -o voice.wav") == ""
    link = Path(f"link{Path(kept).suffix}")
    link.symlink_to(kept)
    before = link.read_bytes()
    for name in (kept, str(link)):
        assert name in run(line.format(name))
    assert Path(kept).read_bytes() == before
