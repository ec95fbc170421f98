"""Forces for rare adverbs, made in another process.

Loading the language model holds Python's lock for up to a second at a time. On a thread it would
still interrupt a stream of wrenches, and delay an emergency stop.
"""

import multiprocessing
import os
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress

from force_language.language.request import Request
from force_language.models.translator import load_model
from force_language.motion.profile import ForceProfile, Limits
from nonverbal_common.errors import NonverbalError
from nonverbal_common.processes import follow_parent


class RareAdverbs:
    """The worker starts with the first word, and again if it has died."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def submit(
        self, model: str, person: str, request: Request, limits: Limits, rate_hz: float
    ) -> Future[ForceProfile]:
        # Not the node's own class of settings, whose module may import ROS.
        limits = Limits(**limits.model_dump(include={*Limits.specs()}))
        job = (model, person, request, limits, rate_hz)
        if self._pool is not None:
            with suppress(BrokenExecutor):
                return self._pool.submit(_generate, *job)
        # A fork would copy DDS's locks without the threads that hold them.
        spawn = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(1, spawn, follow_parent, (os.getpid(),))
        return self._pool.submit(_generate, *job)

    @staticmethod
    def result(job: Future[ForceProfile]) -> ForceProfile:
        try:
            return job.result()
        except BrokenExecutor:
            raise NonverbalError("the language model stopped before it had an answer") from None

    def close(self) -> None:
        if self._pool is not None:
            for worker in multiprocessing.active_children():
                worker.kill()  # `shutdown` alone would wait while the language model loads
            self._pool.shutdown()


def _generate(
    model: str, person: str, request: Request, limits: Limits, rate_hz: float
) -> ForceProfile:
    return load_model(model, person).generate(request, limits, rate_hz)
