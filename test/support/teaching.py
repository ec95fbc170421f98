"""A listener with fixed opinions, and ways to seat them at a lesson or a page."""

import csv
import io
import subprocess
from contextlib import contextmanager
from functools import cache

from fastapi.testclient import TestClient

from audio_expression.learners import LearnerSettings
from audio_expression.page.app import DEVICE_COOKIE, STATIC, device_id, routes
from audio_expression.page.labels import teaching_labels
from audio_expression.page.local import LocalBackend
from audio_expression.page.places import Places
from audio_expression.page.screens import Action
from audio_expression.page.teaching import Teaching
from audio_expression.profiles import Profiles
from audio_expression.study.export import export_study
from audio_expression.study.folder import StudyFolder
from audio_expression.study.protocol import Study
from audio_expression.study.script import SCRIPT_FILE, new_script
from audio_expression.synthesis import load_voice
from audio_expression.vocabulary import STUDY_VOCABULARY
from nonverbal_common.storage import data_folder
from nonverbal_common.web.guard import Guard
from nonverbal_common.web.server import make_app
from support.commands import command_line

USUAL = {"down": "stuck", "up": "accomplished", "flat": "progressing"}
CONTRARY = {"up": "stuck", "flat": "accomplished", "down": "progressing"}


routes_of = cache(routes)  # one server, with one lock, for all of a flow's devices


def answer(lesson, count=1000, opinions=USUAL):
    """Answer that many questions by the sound's bend, or all that are left."""
    for _ in range(count):
        if question := lesson.question:
            lesson.answer(question.id, opinions[question.sound.bend], 9)


def opinions_in(sounds):
    return {sound.bend: state for state, sound in sounds.items()}


class Visitor:
    """One device, which uses a flow through the page's routes as the page's script does."""

    def __init__(self, flow, token="", device="phone"):
        self.flow, self.device = flow, device_id(device)
        app = make_app(routes_of(flow), STATIC, Guard("127.0.0.1", 8710, token))
        cookies = {DEVICE_COOKIE: device}
        self.http = TestClient(app, base_url="http://localhost:8710", cookies=cookies)

    @property
    def screen(self):
        return self.http.get("/api/screen").json()

    @property
    def place(self):
        """The screen as the server has it, with its sounds."""
        return self.flow.screen(self.device)

    def send(self, name, dialog=None, **details):
        """`dialog` is the action of the button that opens it."""
        screen = self.place
        if dialog:
            screen = next(b.dialog for b in (*screen.buttons, screen.stop) if b.action == dialog)
        return self.http.post("/api/action", json={"screen": screen.id, "name": name} | details)

    def press(self, name, dialog=None, **details):
        response = self.send(name, dialog, **details)
        assert response.status_code == 200, response.text
        return response.json()

    def step(self, opinions=USUAL):
        """Do what a willing participant does on this screen."""
        return self.press(**willing_action(self.place, opinions))

    def step_until(self, title, opinions=USUAL):
        """It only gets a test to its scene, so it spares the HTTP."""
        while (screen := self.place).title != title:
            self.flow.act(self.device, Action(screen=screen.id, **willing_action(screen, opinions)))


def willing_action(screen, opinions):
    if screen.choices:
        state = opinions[screen.clips[screen.id].sound.bend]
        return {"name": "answer", "state": state, "confidence": 9}
    replies = {item.id: item.choices[0] if item.choices else "=1+1" for item in screen.items}
    return {"name": screen.buttons[-1].action, "replies": replies}


def write_script(folder, learners=("bayes", "ucb1-informed"), changes=()):
    text = new_script(learners).decode()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    folder.mkdir(exist_ok=True)
    (folder / SCRIPT_FILE).write_text(text)
    return folder


def open_lesson(name="ada", learner="bayes", vocabulary=STUDY_VOCABULARY, token="", labels=""):
    """As `teach NAME --page` serves it."""
    settings = LearnerSettings(learner=learner)
    backend = LocalBackend(Profiles(), name, vocabulary, settings, load_voice("jackal"))
    places = Places(data_folder("page"), name)
    return Visitor(Teaching(backend, places, teaching_labels(labels)), token)


def table(folder, name):
    return list(csv.DictReader(io.StringIO(export_study(folder)[name].decode("utf-8-sig"))))


def open_study(folder):
    return Visitor(Study(StudyFolder(folder), new_seed=iter(range(0, 1000, 10)).__next__))


@contextmanager
def serving(*arguments, port=0, prefix=()):
    """A command that serves the page. Gives its process and the link that it printed."""
    command = [*prefix, *command_line("audio-expression", *arguments, "--port", port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()
