"""The commands, given their arguments as a user gives them."""

import io
import logging
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from unittest.mock import patch


def command_line(program, *arguments):
    return [str(Path(sys.executable).with_name(program)), *map(str, arguments)]


def run(program, *arguments, typed="", env=None):
    """In this process, which spares the start-up. With `env`, even `{}`, in one of its own."""
    line = command_line(program, *arguments)
    if env is not None:
        return subprocess.run(
            line, input=typed, env=os.environ | env, capture_output=True, text=True
        )
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), write_through=True) for _ in range(2))
    with (
        patch.multiple(sys, argv=line, stdin=io.StringIO(typed), stdout=stdout, stderr=stderr),
        patch.object(logging.root, "handlers", []),  # so that the program sets up its own
    ):
        try:
            import_module(f"{program.replace('-', '_')}.cli").main()
        except SystemExit as ending:
            status = ending.code or 0
    if isinstance(status, str):
        print(status, file=stderr)
        status = 1
    printed = (stream.buffer.getvalue().decode() for stream in (stdout, stderr))
    return subprocess.CompletedProcess(line, status, *printed)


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
