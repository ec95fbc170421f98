"""A listener with fixed opinions, and ways to seat them at a lesson or a page."""

import subprocess
from contextlib import contextmanager

from fastapi.testclient import TestClient

from audio_expression.page.app import STATIC, routes
from audio_expression.study.folder import StudyFolder
from audio_expression.study.protocol import Study
from audio_expression.study.script import SCRIPT_FILE, new_script
from nonverbal_common.web.guard import Guard
from nonverbal_common.web.server import make_app
from support.commands import command_line

USUAL = {"down": "stuck", "up": "accomplished", "flat": "progressing"}
CONTRARY = {"up": "stuck", "flat": "accomplished", "down": "progressing"}


def answer(lesson, count=1000, opinions=USUAL):
    """Answer that many questions by the sound's bend, or all that are left."""
    for _ in range(count):
        if question := lesson.question:
            lesson.answer(question.id, opinions[question.sound.bend], 9)


def opinions_in(sounds):
    return {sound.bend: state for state, sound in sounds.items()}


class Visitor:
    """Uses a flow through the page's routes, as the page's script does."""

    def __init__(self, flow, token=""):
        self.flow = flow
        app = make_app(routes(flow), STATIC, Guard("127.0.0.1", 8710, token))
        self.http = TestClient(app, base_url="http://localhost:8710")

    @property
    def screen(self):
        return self.http.get("/api/screen").json()

    def send(self, name, **details):
        action = {"screen": self.flow.screen().id, "name": name} | details
        return self.http.post("/api/action", json=action)

    def press(self, name, **details):
        response = self.send(name, **details)
        assert response.status_code == 200, response.text
        return response.json()

    def step(self, opinions=USUAL):
        """Do what a willing participant does on this screen."""
        screen = self.flow.screen()
        if screen.choices:
            state = opinions[screen.clips[screen.id].sound.bend]
            return self.press("answer", state=state, confidence=9)
        replies = {item.id: item.choices[0] if item.choices else "=1+1" for item in screen.items}
        return self.press(screen.buttons[-1].action, replies=replies)

    def step_until(self, title, opinions=USUAL):
        while self.flow.screen().title != title:
            self.step(opinions)


def write_script(folder, learners=("bayes", "ucb1-informed"), changes=()):
    text = new_script(learners).decode()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    folder.mkdir(exist_ok=True)
    (folder / SCRIPT_FILE).write_text(text)
    return folder


def open_study(folder):
    study = StudyFolder(folder)
    study.hold_to_design()
    return Visitor(Study(study, new_seed=iter(range(0, 1000, 10)).__next__))


@contextmanager
def serving(*arguments, port=0):
    """A command that serves the page. Gives its process and the link that it printed."""
    command = command_line("audio-expression", *arguments, "--port", port)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()
