"""The installed commands, run as a user runs them."""

import os
import subprocess
import sys
from pathlib import Path


def command_line(program, *arguments):
    return [str(Path(sys.executable).with_name(program)), *map(str, arguments)]


def run(program, *arguments, typed="", env=None):
    return subprocess.run(
        command_line(program, *arguments),
        input=typed,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
    )


def output(program, *arguments, **options):
    """The standard output of a run that must succeed."""
    done = run(program, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(program, *arguments, **options):
    """The one message of a run that must be refused."""
    done = run(program, *arguments, **options)
    assert done.returncode != 0, done.stdout
    assert "Traceback" not in done.stderr, done.stderr
    (message,) = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
    return message
