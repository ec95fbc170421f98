"""Text to force for a node's coroutines: at once for common words, later for rare ones."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from rclpy.node import Node
from rclpy.task import Future

from force_language.language.rare_words import RareWords
from force_language.language.spelling import english_words
from force_language.language.text import parse_phrase
from force_language.models.translator import load_model
from force_language.motion.profile import ForceProfile
from force_language.ros.settings import PhraseToForceSettings


class Generator:
    def __init__(self, node: Node, settings: PhraseToForceSettings) -> None:
        self.model = load_model(settings.model, settings.person)
        english_words()  # now, so that the first typo does not hold up a stream of wrenches
        self._node = node
        self._rare_words = RareWords()
        self._thread = ThreadPoolExecutor(1)
        self._pending: dict[Any, Future] = {}
        self._answered = node.create_guard_condition(self._resume)

    async def generate(self, text: str, settings: PhraseToForceSettings) -> ForceProfile:
        phrase = parse_phrase(text, known=self.model.modifiers)
        if not self.model.needs_language_model(phrase):
            return self.model.generate(phrase, settings, settings.rate)
        job = self._thread.submit(
            self._rare_words.generate,
            settings.model,
            settings.person,
            text,
            settings,
            settings.rate,
        )
        self._pending[job] = finished = Future(executor=self._node.executor)
        job.add_done_callback(lambda _: self._answered.trigger())
        await finished
        return job.result()

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._rare_words.close()
        self._thread.shutdown()

    def _resume(self) -> None:
        """A future finished on another thread would not wake the executor."""
        for job in [job for job in self._pending if job.done()]:
            self._pending.pop(job).set_result(True)
