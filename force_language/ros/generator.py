"""Requests to forces for a node's coroutines: at once for common words, later for rare ones."""

import concurrent.futures

from rclpy.node import Node
from rclpy.task import Future

from force_language.language.request import Request
from force_language.language.spelling import english_words
from force_language.models.rare_adverbs import RareAdverbs
from force_language.models.translator import load_model
from force_language.motion.profile import ForceProfile
from force_language.ros.settings import PhraseToForceSettings


class Generator:
    def __init__(self, node: Node, settings: PhraseToForceSettings) -> None:
        self.model = load_model(settings.model, settings.person)
        english_words()  # now, so that the first typo does not hold up a stream of wrenches
        self.model.read("up")  # likewise loads the parser
        self._node = node
        self._rare_adverbs = RareAdverbs()
        self._pending: dict[concurrent.futures.Future[ForceProfile], Future] = {}
        self._answered = node.create_guard_condition(self._resume)

    async def generate(self, text: str | Request, settings: PhraseToForceSettings) -> ForceProfile:
        request = self.model.read(text)
        if not self.model.needs_language_model(request):
            return self.model.generate(request, settings, settings.rate)
        job = self._rare_adverbs.submit(
            settings.model, settings.person, request, settings, settings.rate
        )
        self._pending[job] = finished = Future(executor=self._node.executor)
        job.add_done_callback(lambda _: self._answered.trigger())
        await finished
        return self._rare_adverbs.result(job)

    def close(self) -> None:
        self._rare_adverbs.close()

    def _resume(self) -> None:
        """A future finished on another thread would not wake the executor."""
        for job in [job for job in self._pending if job.done()]:
            self._pending.pop(job).set_result(True)
