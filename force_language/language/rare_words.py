"""Forces for rare adverbs, made in a child process.

Loading the language model holds Python's lock for up to a second at a time. On a thread it would
still interrupt a stream of wrenches, and delay an emergency stop.
"""

import json
import subprocess
import sys
from contextlib import redirect_stdout, suppress

import numpy as np

from force_language.models.translator import load_model
from force_language.motion.profile import ForceProfile, Limits
from nonverbal_common.errors import NonverbalError


class RareWords:
    """The child starts with the first word, and ends when this process does."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def generate(
        self, model: str, person: str, text: str, limits: Limits, rate_hz: float
    ) -> ForceProfile:
        """Blocks, for seconds at first. One caller at a time."""
        if self._child is None or self._child.poll() is not None:
            self._child = subprocess.Popen(
                [sys.executable, "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        assert self._child.stdin and self._child.stdout
        request = [model, person, text, limits.model_dump(include={*Limits.specs()}), rate_hz]
        with suppress(BrokenPipeError):
            self._child.stdin.write(json.dumps(request).encode() + b"\n")
            self._child.stdin.flush()
        if not (line := self._child.stdout.readline()).endswith(b"\n"):
            raise NonverbalError(f"the language model stopped while it worked on {text!r}")
        answer = json.loads(line)
        if isinstance(answer, str):
            raise NonverbalError(answer)
        t, force, phrase, limits_reached = answer
        return ForceProfile(np.array(t), np.array(force), phrase, tuple(limits_reached))

    def close(self) -> None:
        if self._child is not None:
            self._child.kill()
            self._child.wait()


def _answer(model: str, person: str, text: str, limits: dict[str, float], rate_hz: float) -> object:
    try:
        with redirect_stdout(sys.stderr):
            profile = load_model(model, person).generate(text, Limits(**limits), rate_hz)
    except NonverbalError as error:
        return str(error)
    return profile.t.tolist(), profile.force.tolist(), profile.phrase, profile.limits_reached


if __name__ == "__main__":
    for request in sys.stdin:
        print(json.dumps(_answer(*json.loads(request))), flush=True)
