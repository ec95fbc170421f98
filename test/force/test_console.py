"""The console's logic, on a clock that the test sets, and its routes."""

import math

import pytest
from fastapi.testclient import TestClient

from force_language.page.console import LOG_LENGTH, Console
from force_language.page.routes import STATIC, console_routes
from nonverbal_common.web.guard import Guard
from nonverbal_common.web.server import make_app

PUSH, ZERO = (8.0, 0, 0, 0, 0, 0), (0.0,) * 6


class Bench:
    """A console, with a record of what it told the robot."""

    def __init__(self):
        self.now, self.told = 100.0, []
        self.console = Console(self, lambda: self.now)

    def say(self, sentence):
        self.told.append(sentence)

    def halt(self):
        self.told.append("halt")

    def pull_handle(self, x, y):
        self.told.append((x, y))

    def twist_handle(self, torque):
        self.told.append(torque)

    def run(self, seconds, wrench, open_tab):
        for _ in range(round(seconds / 0.05)):
            self.now += 0.05
            self.console.view(open_tab)
            self.console.on_command(wrench)

    def client(self, token=""):
        app = make_app(console_routes(self.console), STATIC, Guard("127.0.0.1", 8711, token))
        return TestClient(app, base_url="http://localhost:8711")


@pytest.fixture
def bench():
    return Bench()


def test_a_typed_request_ends_when_its_own_tab_goes(bench):
    bench.console.say("mine", "keep going")
    bench.run(3, PUSH, open_tab="mine")
    assert bench.told == ["keep going"]
    bench.run(0.6, PUSH, open_tab="another")
    assert bench.told == ["keep going", "halt"]


def test_a_closed_tab_stops_nothing_that_it_did_not_ask_for(bench):
    bench.run(2, PUSH, open_tab="another")
    bench.console.say("mine", "hello")
    bench.run(25, ZERO, open_tab="another")
    bench.run(2, PUSH, open_tab="another")
    bench.console.end_typed_request()
    assert bench.told == ["hello"]


def test_what_is_old_or_not_a_number_is_not_shown(bench):
    console = bench.console
    console.on_touch(PUSH)
    console.on_touch((math.nan, *PUSH[1:]))
    console.on_report("guide", "the emergency stop is on", "blocked")
    console.on_report("phrase_to_force", "the emergency stop is on", "")
    console.on_report("camera", "the lens is dirty", "")
    view = console.view("tab")
    assert (view["touch"], view["blocks"]) == (PUSH, ["the emergency stop is on"])
    bench.now += 5
    view = console.view("tab")
    assert (view["touch"], view["blocks"]) == (None, ["no guide node is running"])


def test_the_log_is_bounded(bench):
    for _ in range(1000):
        bench.console.log("said", "x" * 10_000)
    log = bench.console.view("tab")["log"]
    assert (len(log), log[-1].number, len(log[-1].text)) == (LOG_LENGTH, 999, 500)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("view", '{"tab": "a", "pointer": [NaN, 0]}'),
        ("view", '{"tab": "a", "twist": 50}'),
        ("say", '{"tab": "a", "text": ""}'),
        ("say", '{"tab": "a", "text": "\\ud800"}'),
        ("say", '{"text": "forward"}'),
    ],
)
def test_a_bad_request_is_refused_and_moves_nothing(bench, path, body):
    json = {"Content-Type": "application/json"}
    assert bench.client().post(f"/api/{path}", content=body, headers=json).status_code == 409
    assert bench.told == []


def test_another_site_and_a_visitor_without_the_token_move_nothing(bench):
    sentence = {"tab": "a", "text": "forward"}
    foreign = bench.client().post("/api/say", json=sentence, headers={"Origin": "http://x.test"})
    assert foreign.status_code == 403
    assert bench.client("secret").post("/api/say", json=sentence).status_code == 403
    assert bench.told == []
    assert bench.client("secret").post("/api/say?token=secret", json=sentence).status_code == 200
    assert bench.told == ["forward"]
