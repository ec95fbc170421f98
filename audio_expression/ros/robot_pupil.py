"""A running `sound_bandit` as the page's pupil, through its topics and services."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from nonverbal_hri.msg import Question as QuestionMessage
from nonverbal_hri.msg import SoundStatus
from nonverbal_hri.srv import Feedback, PlayState, StartLearning, Undo
from std_srvs.srv import Trigger

from audio_expression.page.teaching import Situation
from audio_expression.profiles.lesson import Question
from audio_expression.sound import PARAMETERS, Sound
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import LATCHED, SuiteNode

SERVICES = {
    "start_learning": StartLearning,
    "feedback": Feedback,
    "undo": Undo,
    "replay": Trigger,
    "stop_learning": Trigger,
    "play_state": PlayState,
}
RESPONSE_TIMEOUT = 10.0
TOPICS_TIMEOUT = 2.0


class RobotPupil:
    """The server's threads call it and wait; the node's own thread only delivers."""

    def __init__(self, node: SuiteNode, bandit: str) -> None:
        self._news = threading.Condition()
        self._latest: dict[str, Any] = {}
        self._last_asked: tuple[str, int] | None = None
        self._last_id = ""
        self._clients = {
            name: node.create_client(kind, f"{bandit}/{name}") for name, kind in SERVICES.items()
        }
        for name, kind in (("question", QuestionMessage), ("status", SoundStatus)):
            node.create_subscription(kind, f"{bandit}/{name}", self._keeper(name), LATCHED)

    def situation(self) -> Situation | None:
        status, question = self._latest.get("status"), self._latest.get("question")
        is_ready = all(client.service_is_ready() for client in self._clients.values())
        if not (status and question and is_ready):
            return None
        sounds = map(_sound, status.sounds)
        now = Situation(
            profile=status.profile,
            meanings=dict(zip(status.states, status.meanings, strict=True)),
            learned=dict(zip(status.states, sounds, strict=True)) if status.taught else {},
            unfinished=status.unfinished,
            learning=status.learning,
            question=Question(question.id, question.number, _sound(question.sound))
            if question.id
            else None,
            progress=question.progress,
            ended_by=self._last_id if status.outcome else "",
            failed=status.outcome == SoundStatus.FAILED,
            message=status.message,
        )
        if now.question:
            self._last_asked = now.profile, now.question.number
        elif self._last_asked and not now.learning and status.outcome != SoundStatus.LEARNED:
            # The robot is back on the profile in use. The page stays with whoever was teaching.
            profile, number = self._last_asked
            if profile != now.profile:
                unfinished = 0 if now.failed else number - 1
                return replace(now, profile=profile, learned={}, unfinished=unfinished)
        return now

    def start(self, profile: str, *, refine: bool, restart: bool) -> None:
        self._change("start_learning", profile=profile, refine=refine, restart=restart)

    def answer(self, question_id: str, state: str | None, confidence: float | None) -> None:
        self._change(
            "feedback", question_id=question_id, state=state or "", confidence=confidence or 0.0
        )

    def undo(self, question_id: str) -> None:
        self._change("undo", question_id=question_id)

    def stop(self) -> None:
        self._change("stop_learning")

    def play(self, state: str | None) -> None:
        if state is None:
            self._call("replay")
        else:
            self._call("play_state", state=state)

    def _change(self, service: str, **fields: Any) -> None:
        """Call a service, and wait for its effect, which may arrive after the response."""
        before = self.situation()

        def settled() -> bool:
            now = self.situation()
            if not (now and before):
                return True
            moved = (now.question, now.learning) != (before.question, before.learning)
            return moved and now.learning == bool(now.question)

        self._call(service, **fields)
        with self._news:
            self._news.wait_for(settled, TOPICS_TIMEOUT)

    def _call(self, service: str, **fields: Any) -> None:
        client, answered = self._clients[service], threading.Event()
        future = client.call_async(SERVICES[service].Request(**fields))
        future.add_done_callback(lambda _: answered.set())
        if not answered.wait(RESPONSE_TIMEOUT):
            client.remove_pending_request(future)
            raise NonverbalError("the robot did not respond. Try again")
        if not future.result().success:
            raise NonverbalError(future.result().message)

    def _keeper(self, name: str) -> Callable[[Any], None]:
        def keep(message: Any) -> None:
            with self._news:
                self._latest[name] = message
                if name == "question" and message.id:
                    self._last_id = message.id
                self._news.notify_all()

        return keep


def _sound(message: Any) -> Sound:
    return Sound(**{name: getattr(message, name) for name in PARAMETERS})
