"""The page's server: what it offers, and whom it refuses."""

import io
import re
import signal
import socket
import stat

import httpx
import pytest
import soundfile

from audio_expression.profiles import Profiles
from audio_expression.profiles.lesson import Journal
from audio_expression.synthesis import render, wav_bytes
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import data_folder
from nonverbal_common.web.guard import MAX_BODY_BYTES, stored_token
from support.commands import refusal
from support.teaching import CONTRARY, open_lesson, opinions_in, serving

LEARNED = "Your robot's sounds"


def test_a_lesson_can_be_stopped_continued_and_refined():
    page = open_lesson()
    page.press("start")
    question = page.step(CONTRARY)
    assert page.press("stop")["text"].startswith("Answers saved: 1")
    assert page.press("start") == question
    page.step_until(LEARNED, CONTRARY)
    first = Profiles().load("ada")
    assert opinions_in(first.sounds) == CONTRARY
    wav = soundfile.info(io.BytesIO(page.http.get("/api/sound?key=stuck").content))
    assert wav.duration == pytest.approx(first.sounds["stuck"].seconds, abs=0.001)

    page.press("refine")
    page.step_until(LEARNED, CONTRARY)
    assert len(Profiles().load("ada").answers) > len(first.answers)


def test_the_answer_that_ended_a_lesson_can_be_undone():
    page = open_lesson()
    page.press("start")
    page.step_until(LEARNED)
    answers = Profiles().load("ada").answers
    assert page.press("reopen")["title"] == f"Sound {len(answers)}"
    assert "ada" not in Profiles()
    assert page.step()["title"] == LEARNED
    assert Profiles().load("ada").answers == answers
    assert "not on offer" in open_lesson().send("reopen").text


def test_someone_else_teaches_under_their_own_name():
    page = open_lesson()
    assert "cannot be a name" in page.send("start", "rename", replies={"name": "../bo"}).text
    page.press("start", "rename", replies={"name": " Bo "})
    page.step_until(LEARNED)
    assert Profiles().names() == ["Bo"]


def test_a_question_gives_away_nothing_of_its_sound_or_the_state_meant():
    page = open_lesson(learner="ucb1-informed")
    questions = [page.press("start"), *(page.step() for _ in range(4))][1:]
    varying = {key for key in questions[0] if len({str(q[key]) for q in questions}) > 1}
    assert varying <= {"id", "title", "progress"}
    assert page.http.get("/api/sound?key=stuck").status_code == 404


@pytest.mark.parametrize(
    ("name", "details", "reason"),
    [
        ("answer", {"screen": "earlier"}, "moved on"),
        ("answer", {"state": "happy"}, "not a state"),
        ("answer", {"state": "stuck", "confidence": 11}, "confidence"),
        ("answer", {"state": "stuck", "confidence": "NaN"}, "confidence"),
        ("restart", {}, "not on offer"),
    ],
)
def test_a_bad_action_is_refused_and_changes_nothing(name, details, reason):
    page = open_lesson()
    question = page.press("start")
    response = page.send(name, **details)
    assert (response.status_code, page.screen) == (409, question)
    assert reason in response.text


@pytest.mark.parametrize(
    ("headers", "padding", "status"),
    [
        ({}, 0, 200),
        ({"Origin": "http://localhost:8710"}, 0, 200),
        ({"Origin": "http://localhost:9999"}, 0, 403),
        ({"Origin": "https://site.example"}, 0, 403),
        ({"Origin": "null"}, 0, 403),
        ({"Origin": "http://site.example:8710", "Host": "site.example:8710"}, 0, 403),
        ({"Content-Type": "text/plain"}, 0, 415),
        ({"Transfer-Encoding": "chunked"}, 0, 413),
        ({}, MAX_BODY_BYTES, 413),
    ],
)
def test_only_the_page_itself_can_post(headers, padding, status):
    page = open_lesson()
    body = f'{{"screen": "{page.screen["id"]}", "name": "start"}}' + " " * padding
    headers = {"Content-Type": "application/json"} | headers
    response = page.http.post("/api/action", content=body, headers=headers)
    assert response.status_code == status
    assert bool(page.screen["choices"]) == (status == 200)
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_with_a_token_nothing_is_served_until_the_link_is_opened():
    page = open_lesson(token="right")
    paths = ["/", "/main.js", "/api/screen", "/api/picture"]
    for query in ("", "?token=", "?token=wrong", "?token=ré"):
        assert {page.http.get(path + query).status_code for path in paths} == {403}
    assert page.send("start").status_code == 403
    assert "samesite=strict" in page.http.get("/?token=right").headers["Set-Cookie"].lower()
    assert {page.http.get(path).status_code for path in paths} == {200}
    page.press("start")


def test_the_token_is_private_and_outlives_the_server():
    open_lesson().press("start")  # which makes the folder first
    assert stored_token("token") == stored_token("token")
    assert stat.S_IMODE(data_folder("page").stat().st_mode) == 0o700


@pytest.mark.skipif(len(socket.if_nameindex()) > 1, reason="it would open a port to the network")
def test_opened_to_the_network_the_link_carries_the_token():
    with serving("teach", "--page", "--host", "0.0.0.0") as (server, link):
        assert httpx.get(link, trust_env=False).status_code == 200
        assert httpx.get(link.partition("?")[0], trust_env=False).status_code == 403
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0


def test_the_command_teaches_on_loopback_and_a_port_in_use_gets_one_message():
    with serving("teach", "ada", "--page", "--voice", "spot") as (server, link):
        with httpx.Client(base_url=link, trust_env=False) as page:
            home = page.get("api/screen").json()
            asked = page.post("api/action", json={"screen": home["id"], "name": "start"}).json()
            heard = page.get("api/sound", params={"key": asked["id"]}).content
        sound = Journal.load(Profiles().folder_of("ada").journal_file).asking.sound
        assert (asked["whose"], heard) == ("Profile: ada", wav_bytes(render(sound, "spot")))
        port = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/", link)[1]
        message = refusal("audio-expression", "teach", "--page", "--port", port)
        assert f"{port}: Address already in use" in message
        server.terminate()
        assert server.wait(60) == 0


def test_a_token_that_cannot_be_stored_gets_one_message(tmp_path):
    (tmp_path / "data").write_text("a file where the data folder should be")
    with pytest.raises(NonverbalError, match="cannot write"):
        stored_token("token")
