"""The teaching page as a node: the lesson and its sound are `sound_bandit`'s."""

import threading
from typing import Any

from nonverbal_hri.msg import Question as QuestionMessage
from nonverbal_hri.msg import SoundStatus
from nonverbal_hri.srv import Feedback, GetProfile, PlayState, StartLearning, Undo
from std_srvs.srv import Trigger

from audio_expression.page.app import page_server
from audio_expression.page.labels import teaching_labels
from audio_expression.page.places import Places
from audio_expression.page.screens import Action
from audio_expression.page.settings import TeachingPageSettings
from audio_expression.page.teaching import Situation, Teaching
from audio_expression.profiles.lesson import Question
from audio_expression.profiles.profile import Summary
from audio_expression.profiles.store import name_key
from audio_expression.sound import PARAMETERS, Sound
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import LATCHED, Health, SuiteNode
from nonverbal_common.storage import data_folder

SERVICES = {
    "get_profile": GetProfile,
    "start_learning": StartLearning,
    "feedback": Feedback,
    "undo": Undo,
    "replay": Trigger,
    "stop_learning": Trigger,
    "play_state": PlayState,
}
RESPONSE_TIMEOUT = 10.0
TOPICS_TIMEOUT = 2.0


class TeachingPage(SuiteNode[TeachingPageSettings]):
    def __init__(self) -> None:
        super().__init__("teaching_page", TeachingPageSettings)
        settings = self.settings
        self._bandit = self.resolve_topic_name(settings.bandit)
        self._robot = RobotBackend(self, settings.bandit)
        places = Places(data_folder("page") / f"robot{self._bandit}")
        flow = Teaching(self._robot, places, teaching_labels(settings.labels))
        self._server = server = page_server(flow, settings)
        server.start()
        links = " or ".join(server.links)
        self.get_logger().info(f"The teaching page is at {links}\n{server.qr_code}".strip())

    def health(self) -> Health:
        problem = "" if self._robot.reachable else f"{self._bandit} cannot be reached"
        return Health(problem, {"address": self._server.address})

    def close(self) -> None:
        self._robot.close()
        self._server.stop()


class RobotBackend:
    """A running `sound_bandit`. The server's threads call and wait; the node's only delivers."""

    def __init__(self, node: SuiteNode, bandit: str) -> None:
        self._changed = threading.Condition()
        self._status, self._question = SoundStatus(), QuestionMessage()
        self._last_teacher = self._last_question_id = ""
        self._closed = False
        self._clients = {
            name: node.create_client(kind, f"{bandit}/{name}") for name, kind in SERVICES.items()
        }
        node.create_subscription(SoundStatus, f"{bandit}/status", self._on_status, LATCHED)
        node.create_subscription(QuestionMessage, f"{bandit}/question", self._on_question, LATCHED)

    @property
    def default_name(self) -> str:
        return str(self._status.profile)

    @property
    def reachable(self) -> bool:
        clients = self._clients.values()
        is_ready = all(client.service_is_ready() for client in clients)
        return is_ready and bool(self.default_name) and not self._closed

    def close(self) -> None:
        """The node no longer spins, so end every wait for a response."""
        self._closed = True
        self._notify()

    def situation(self, name: str) -> Situation | None:
        status, asked = self._status, self._question
        if not self.reachable:
            return None
        meanings = dict(zip(status.states, status.meanings, strict=True))
        if status.learning and name_key(name) == name_key(status.profile):
            sound = asked.id and Sound(**{key: getattr(asked.sound, key) for key in PARAMETERS})
            question = Question(asked.id, asked.number, sound) if sound else None
            profile = Summary(status.profile)
            return Situation(profile, meanings, True, question, asked.progress, status.message)
        try:
            profile = self._summary(name)
        except NonverbalError:
            return None
        has_ended = bool(status.outcome) and profile.name == self._last_teacher
        return Situation(
            profile,
            meanings,
            other_teacher=status.profile if status.learning else "",
            ended_by=self._last_question_id if has_ended else "",
            failed=has_ended and status.outcome == SoundStatus.FAILED,
        )

    def start(self, name: str, *, refine: bool, restart: bool) -> None:
        self._change("start_learning", profile=name, refine=refine, restart=restart)

    def reopen(self, name: str, *, refine: bool) -> None:
        """The lesson is the robot's, so it has outlived this server."""

    def answer(self, name: str, action: Action) -> None:
        rating = {} if action.confidence is None else {"confidence": action.confidence}
        self._change("feedback", question_id=action.screen, state=action.state or "", **rating)

    def undo(self, name: str, question_id: str) -> None:
        self._change("undo", question_id=question_id)

    def stop(self, name: str) -> None:
        if self._status.learning and name_key(name) == name_key(self._status.profile):
            self._change("stop_learning")
        else:
            self._last_teacher = ""

    def play(self, name: str, state: str | None) -> None:
        if state is None:
            self._call("replay")
        else:
            self._call("play_state", state=state, profile=name)

    def _summary(self, name: str) -> Summary:
        found = self._call("get_profile", profile=name)
        states = tuple(found.not_learned), tuple(found.new_states)
        return Summary(found.profile, found.taught, *states, found.unfinished, found.message)

    def _change(self, service: str, **fields: Any) -> None:
        """Call a service, and wait for its effect, which may arrive after the response."""
        before = self._question.id, self._status.learning

        def settled() -> bool:
            asked, learning = self._question.id, self._status.learning
            return (asked, learning) != before and learning == bool(asked)

        self._call(service, **fields)
        with self._changed:
            self._changed.wait_for(lambda: settled() or self._closed, TOPICS_TIMEOUT)

    def _call(self, service: str, **fields: Any) -> Any:
        client = self._clients[service]
        future = client.call_async(SERVICES[service].Request(**fields))
        future.add_done_callback(lambda _: self._notify())
        with self._changed:
            self._changed.wait_for(lambda: future.done() or self._closed, RESPONSE_TIMEOUT)
        if not future.done():
            client.remove_pending_request(future)
            raise NonverbalError("the robot did not respond. Try again")
        if not future.result().success:
            raise NonverbalError(future.result().message)
        return future.result()

    def _on_status(self, status: SoundStatus) -> None:
        self._status = status
        if status.learning:
            self._last_teacher = status.profile
        self._notify()

    def _on_question(self, question: QuestionMessage) -> None:
        self._question = question
        self._last_question_id = question.id or self._last_question_id
        self._notify()

    def _notify(self) -> None:
        with self._changed:
            self._changed.notify_all()
