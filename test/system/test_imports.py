"""What may import what: the data flows one way, and nothing loads what it does not use."""

import ast
import subprocess
import sys

import pytest

import audio_expression.cli
import force_language.cli
from support.data import ROOT

ROS = {"rclpy", "nonverbal_hri", "std_srvs", "rcl_interfaces", "ament_index_python"}
HEAVY = {"torch", "pandas", "scipy", "matplotlib", "rosbags", "sounddevice", "fastapi", "rclpy"}


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")[0]


@pytest.mark.parametrize(
    ("package", "barred"),
    [
        ("force_language", {"audio_expression"}),
        ("audio_expression", {"force_language", "torch"}),
        ("nonverbal_common", {"force_language", "audio_expression"}),
    ],
)
def test_the_halves_stay_apart_and_only_ros_folders_import_ros(package, barred):
    for file in (ROOT / package).rglob("*.py"):
        names = set(imports_of(file))
        assert not names & barred, file
        if file.parent.name != "ros":
            assert not {name for name in names if name in ROS or name.endswith("_msgs")}, file


def modules_loaded_by(code):
    script = f"import sys\ntry:\n {code}\nfinally:\n print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout, set(done.stderr.split())


@pytest.mark.parametrize("cli", [force_language.cli, audio_expression.cli])
def test_help_lists_every_command_and_loads_nothing_heavy(cli):
    code = f"sys.argv[1:] = ['--help']; import {cli.__name__} as cli; cli.main()"
    shown, loaded = modules_loaded_by(code)
    assert all(command in shown for command in cli.COMMANDS)
    assert not loaded & HEAVY


def test_no_node_loads_torch():
    nodes = ["force_language.ros.force_to_phrase", "force_language.ros.phrase_to_force",
             "audio_expression.ros.sound_bandit", "force_language"]  # fmt: skip
    code = f"import {', '.join(nodes)}; force_language.load_model().generate('gently up')"
    assert "torch" not in modules_loaded_by(code)[1]
