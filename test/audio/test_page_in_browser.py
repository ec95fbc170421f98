"""Real browsers at the page: several at once, by touch and keyboard, and through a crash."""
# ruff: noqa: F811

import os
import re
import shutil
import subprocess
import time
import zlib
from base64 import b64decode
from contextlib import ExitStack, closing, contextmanager
from dataclasses import astuple
from functools import cache
from itertools import product
from urllib.parse import urlsplit

import pytest
import soundfile
import yaml
from nonverbal_hri.msg import Question, SoundStatus
from playwright.sync_api import expect
from std_srvs.srv import SetBool

from audio_expression.learners import LearnerSettings
from audio_expression.page.app import DEVICE_COOKIE, page_server
from audio_expression.profiles import Profiles
from audio_expression.study.logs import load_participants
from audio_expression.synthesis import render, wav_bytes
from audio_expression.vocabulary import STUDY_VOCABULARY, load_vocabulary
from nonverbal_common.ros.node import LATCHED
from nonverbal_common.web.settings import PageSettings
from support.browser import PHONE, browser, button, visit  # noqa: F401
from support.data import ROOT
from support.listening import recognise
from support.teaching import (
    CONTRARY,
    USUAL,
    answer,
    open_lesson,
    open_study,
    opinions_in,
    serving,
    table,
    write_script,
)

SPOT = (
    "  - name: spot\n    voice: spot\n    picture: spot\n    picture_shows: A robot on four legs\n"
)
SHORT = [("max_questions: 0", "max_questions: 2"), (SPOT, "")]
DESIGN_KEYS = ("id", "voice", "picture", "ucb1_rule", "language")
ALL_CHOICES_IN_VIEW = """() => [
  ...document.querySelectorAll("[name=state], #play"),
].every((choice) => {
  const { left, right, bottom } = choice.getBoundingClientRect();
  return right <= document.documentElement.clientWidth
    && choice.contains(document.elementFromPoint((left + right) / 2, bottom - 3));
})"""
FETCH_SOUND = """async () => {
  const { id } = await (await fetch("api/screen")).json();
  const wav = await (await fetch(`api/sound?key=${id}`)).blob();
  const reader = new FileReader();
  await new Promise((resolve) => { reader.onload = resolve; reader.readAsDataURL(wav); });
  return reader.result.split(",")[1];
}"""


@cache
def sounds_by_audio():
    return {wav_bytes(render(sound)): sound for sound in STUDY_VOCABULARY.sounds}


def listen(page):
    """The open question's sound, told from its audio."""
    return sounds_by_audio()[b64decode(page.evaluate(FETCH_SOUND))]


def title(page):
    return page.get_by_role("heading")


def choose(page, state):
    page.get_by_role("radio", name=state).dispatch_event("click")
    page.get_by_role("radio", name="9", exact=True).dispatch_event("click")


def go_on(page, name="Next"):
    left = title(page).inner_text()
    button(page, name).press("Enter")
    page.wait_for_selector(f"h1:not(:text-is({left!r}))")


@contextmanager
def served(visitor, port=0):
    """A flow on a port of this process. Gives its link."""
    server = page_server(visitor.flow, PageSettings(port=port))
    server.start()
    try:
        yield server.links[0]
    finally:
        server.stop()


def seated(visit, link, **options):
    """A browser in the place that the test's own `Visitor` has reached."""
    cookie = {"name": DEVICE_COOKIE, "value": "phone", "domain": "127.0.0.1", "path": "/"}
    page = visit(link, storage_state={"cookies": [cookie]}, **options)
    expect(title(page)).to_be_visible()
    return page


@pytest.fixture
def network(browser, tmp_path):
    """The server's command prefix, a browser on its host, and one on a host across a cable."""
    if os.geteuid() or subprocess.run(["unshare", "--net", "true"]).returncode:
        pytest.skip("needs the right to make network namespaces, as root has")
    with ExitStack() as stack:
        hold = ["unshare", "--net", "sh", "-c", "ip link set lo up; echo ready; exec cat"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        hosts = [stack.enter_context(subprocess.Popen(hold, **pipes)) for _ in range(2)]
        assert all(host.stdout.readline() for host in hosts)
        prefixes = [["nsenter", f"--target={host.pid}", "--net"] for host in hosts]
        cable = f"ip link add lan type veth peer name lan netns {hosts[1].pid}"
        subprocess.run([*prefixes[0], *cable.split()], check=True)
        browsers = []
        for number, prefix in enumerate(prefixes, 1):
            join = f"ip addr add 10.213.1.{number}/24 dev lan; ip link set lan up"
            subprocess.run([*prefix, "sh", "-ec", join], check=True)
            program = tmp_path / f"chromium{number}"
            program.write_text(
                f'#!/bin/sh\nexec {" ".join(prefix)} {shutil.which("chromium")} "$@"'
            )
            program.chmod(0o700)
            launched = browser.browser_type.launch(
                executable_path=program, args=["--no-proxy-server"]
            )
            browsers.append(stack.enter_context(closing(launched)))
        yield prefixes[0], *browsers


class Person:
    """Takes a study, and remembers their answers."""

    def __init__(self, page, opinions, comment):
        self.page, self.opinions, self.comment, self.given = page, opinions, comment, []

    def fill_in(self):
        page = self.page
        if page.locator("#play").is_visible():
            page.locator("#play").press("Enter")
            self.given.append(self.opinions[listen(page).bend])
            choose(page, self.given[-1])
            page.wait_for_selector("text=Play again")
        elif page.get_by_role("radio").count():
            page.evaluate(
                "document.querySelectorAll('.option:last-child input').forEach(i => i.click())"
            )
            for box in page.get_by_role("textbox").all():
                box.fill(self.comment)

    def step(self):
        self.fill_in()
        go_on(self.page)


@pytest.mark.timeout(600)
def test_several_people_finish_a_study_through_a_kill(network, visit, tmp_path):
    prefix, here, elsewhere = network
    folder = write_script(tmp_path / "study", changes=SHORT)
    command = ("study", folder, "--host", "0.0.0.0")
    with serving(*command, prefix=prefix) as (server, link):
        assert link.startswith("http://10.213.1.1:")
        people = [
            Person(visit(link, here), USUAL, "Très <b>bien</b>"),
            Person(visit(link, elsewhere, **PHONE), CONTRARY, "From another host"),
            Person(visit(link, here, **PHONE), dict.fromkeys(USUAL, "stuck"), "All the same"),
        ]
        people[0].page.get_by_text("Open on another device").click()
        expect(people[0].page.get_by_role("img", name="Open on another device")).to_be_visible()
        for person in people:
            go_on(person.page, "I agree to take part")
        for person in people * 3:
            person.step()
        for person in people:
            person.fill_in()
        server.kill()
        server.wait()
    for person in people:
        button(person.page, "Next").press("Enter")
        expect(person.page.get_by_role("status")).to_contain_text("connection is lost")

    with serving(*command, port=urlsplit(link).port, prefix=prefix):
        for person in people:
            expect(title(person.page)).to_have_text("Sound 3")
        left_behind, tablet = people[2].page, visit(link, elsewhere)
        code = re.search(r"Code (\S+)", left_behind.get_by_role("banner").inner_text())[1]
        go_on(tablet, "I have a code")
        tablet.get_by_role("textbox").fill(code.lower())
        go_on(tablet)
        expect(title(left_behind)).to_have_text("A study of robot sounds")
        people[2].page = tablet
        while title(tablet).inner_text() != "Thank you":
            for person in people:
                person.step()

    assert [row["status"] for row in table(folder, "participants.csv")] == ["finished"] * 3
    for number, person in enumerate(people, 1):
        trials, runs, replies = (
            [row for row in table(folder, name) if row["participant"] == str(number)]
            for name in ("recognition.csv", "answers.csv", "surveys.csv")
        )
        assert [row["answer"] for row in trials[:3] + runs + trials[3:]] == person.given
        assert all(float(row["seconds"]) > 0 and row["replays"] for row in trials + runs)
        assert replies[-1]["reply"] == person.comment


def test_erasing_waits_for_the_server_even_in_a_closed_tab_and_is_confirmed(visit, tmp_path):
    folder = write_script(tmp_path / "study")
    visitor = open_study(folder)
    visitor.step_until("Sound 3")
    with served(visitor) as link:
        page = seated(visit, link)
        Person(page, USUAL, "").fill_in()
    button(page, "Next").click()
    go_on(page, "Leave")
    button(page, "Leave, and erase my answers").click()
    expect(page.get_by_role("status")).to_contain_text("nothing is erased")
    page.close()
    with served(open_study(folder), urlsplit(link).port):
        page = page.context.new_page()
        page.goto(link)
        expect(title(page)).to_have_text("Your answers are erased")
        expect(page.get_by_role("alert")).to_be_hidden()
        assert page.evaluate("localStorage.length") == 0
    assert [row["status"] for row in table(folder, "participants.csv")] == ["erased"]
    assert not table(folder, "recognition.csv") + table(folder, "surveys.csv")


def test_declining_records_nothing_and_a_replay_is_counted(visit, tmp_path):
    folder = write_script(tmp_path / "study")
    with served(open_study(folder)) as link:
        person = Person(page := visit(link), USUAL, "")
        go_on(page, "No, thank you")
        assert not load_participants(folder)
        go_on(page, "Next participant")
        go_on(page, "I agree to take part")
        expect(page.get_by_role("banner")).to_contain_text("Participant 1")
        person.step()
        person.step()
        for replays in (2, 0):
            page.wait_for_selector("text=Play again")  # it has played by itself
            for _ in range(replays):
                page.evaluate("audio.currentTime = audio.duration")
                page.wait_for_selector(".playing", state="detached")
                button(page, "Play again").click()
                page.wait_for_selector(".playing")
            choose(page, "stuck")
            go_on(page)
    assert [row["replays"] for row in table(folder, "recognition.csv")] == ["2", "0"]


def test_a_surveys_draft_outlasts_a_closed_tab_leaving_and_undo(visit, tmp_path):
    visitor = open_study(write_script(tmp_path / "study", changes=SHORT))
    visitor.step_until("How was it?")
    with served(visitor) as link:
        person = Person(seated(visit, link), USUAL, "Half a thought")
        expect(title(person.page)).to_have_text("How was it?")
        person.fill_in()
        person.page.close()
        person.page = page = person.page.context.new_page()
        page.goto(link)
        for away, back in [("Leave", lambda: go_on(page, "Go back")), ("Undo", person.step)]:
            go_on(page, away)
            back()
            expect(page.get_by_role("textbox")).to_have_value("Half a thought")
            expect(page.get_by_role("radio", checked=True)).to_have_count(3)


@pytest.mark.parametrize("name", ["Undo", "Continue"])
def test_a_double_tap_is_one_action(visit, name):
    visitor = open_lesson(learner="ucb1-uninformed")
    visitor.step_until("Sound 4")
    if name == "Continue":
        visitor.press("stop")
    with served(visitor) as link:
        page = seated(visit, link, **PHONE)
        expect(button(page, name)).to_be_visible()
        page.clock.install()  # so that the taps are close together on a slow machine too
        page.clock.pause_at(time.time() + 60)
        first = button(page, name).bounding_box()
        page.touchscreen.tap(first["x"] + 20, first["y"] + 20)
        expect(title(page)).to_have_text("Sound 3" if name == "Undo" else "Sound 4")
        undo, shown = button(page, "Undo").bounding_box(), title(page).inner_text()
        page.clock.run_for(300)
        page.touchscreen.tap(undo["x"] + 20, undo["y"] + 20)
        page.clock.resume()
        go_on(page, "Stop")
    assert Profiles().unfinished("ada") == int(shown[-1]) - 1


def test_a_sound_that_fails_gives_the_cause_and_plays_on_the_next_try(visit):
    visitor = open_lesson()
    with served(visitor) as link:
        page = seated(visit, link)
        page.route("**/api/sound*", lambda route: route.abort())
        go_on(page, "Start")
        expect(page.get_by_role("alert")).to_contain_text("The sound did not load")
        page.route("**/api/sound*", lambda route: route.fulfill(body="no audio"))
        button(page, "Play").click()
        expect(page.get_by_role("alert")).to_contain_text("could not play the sound")
        page.unroute_all()
        button(page, "Play").click()
        expect(button(page, "Play again")).to_be_visible()
        expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize("vocabulary", [None, ROOT / "config" / "vocabularies" / "delivery.yaml"])
def test_every_choice_is_in_view_on_any_phone(visit, vocabulary):
    visitor = open_lesson(vocabulary=load_vocabulary(vocabulary))
    visitor.press("start")
    with served(visitor) as link:
        page = seated(visit, link, **PHONE)
        expect(title(page)).to_have_text("Sound 1")
        sizes = [(320, 568), (360, 640), (640, 320), (844, 390)]
        for (width, height), text in product(sizes, ["100%", "150%", "200%"]):
            page.set_viewport_size({"width": width, "height": height})
            page.evaluate("size => document.documentElement.style.fontSize = size", text)
            page.wait_for_function(ALL_CHOICES_IN_VIEW)
        page.get_by_role("radio", name="stuck").tap()
        expect(page.get_by_role("radio", name="10, Certain")).to_be_in_viewport(ratio=1)


def test_every_word_of_a_study_comes_from_its_script(visit, tmp_path):
    def translated(value, key=""):
        if isinstance(value, dict):
            return {key: translated(part, key) for key, part in value.items()}
        if isinstance(value, list) and key != "learners":
            return [translated(part) for part in value]
        is_wording = isinstance(value, str) and value and key not in DESIGN_KEYS
        return f"ж{zlib.crc32(value.encode())}" if is_wording else value

    path = write_script(tmp_path / "study", changes=SHORT) / "study.yaml"
    script = yaml.safe_load(path.read_text())
    script["labels"]["states"] = {s: {"name": s, "meaning": s} for s in STUDY_VOCABULARY.states}
    path.write_text(yaml.safe_dump(translated(script)))
    visitor = open_study(path.parent)
    with served(visitor) as link:
        page = seated(visit, link)
        for _ in range(4):  # consent, a survey, a notice and a question
            page.reload()
            expect(title(page)).to_have_text(visitor.place.title)
            if visitor.place.items or visitor.place.choices:
                page.locator(".primary").click()
                expect(page.get_by_role("alert")).not_to_be_empty()
            said = page.title() + page.locator("body").inner_text()
            assert not re.findall("[a-z]+", said)
            visitor.step()


def test_a_lesson_works_by_keyboard_alone_and_survives_a_reload(visit):
    with served(open_lesson()) as link:
        page = visit(link)

        def keys(*names):
            for name in names:
                page.keyboard.press(name)

        expect(title(page)).to_be_focused()
        keys("Tab", "Tab", "Enter")
        expect(title(page)).to_have_text("Sound 1")
        expect(button(page, "Play again")).to_be_visible()  # it has played by itself
        keys("Tab", "Tab", "ArrowUp", "Enter")  # none of these, which needs no confidence
        expect(title(page)).to_have_text("Sound 2")
        expect(button(page, "Play again")).to_be_visible()
        keys("Tab", "Tab", "Space", "Enter")  # no confidence yet, so the page asks for one
        expect(page.get_by_role("radio", name="0, Not at all")).to_be_focused()
        expect(page.get_by_role("alert")).to_have_text("An answer is missing.")
        page.reload()
        expect(title(page)).to_have_text("Sound 2")
        expect(page.get_by_role("radio", name="stuck")).to_be_checked()
        keys("Tab", "Tab", "Tab", "Tab", "Enter")  # undo

        number = 1
        while "ada" not in Profiles():
            expect(title(page)).to_have_text(f"Sound {number}")
            expect(title(page)).to_be_focused()
            place = list(STUDY_VOCABULARY.states).index(CONTRARY[listen(page).bend])
            keys("Tab", "Enter", "Tab", "Space", *["ArrowDown"] * place, "Tab", "ArrowLeft")
            page.wait_for_selector("text=Play again")
            with page.expect_response("**/api/action"):
                keys("Enter")
            number += 1
        expect(title(page)).to_have_text("Your robot's sounds")
        keys("Tab", "Enter")
        expect(page.get_by_role("button", name="Play stuck")).to_have_class(re.compile("playing"))
    profile = Profiles().load("ada")
    assert opinions_in(profile.sounds) == CONTRARY
    assert {answer.confidence for answer in profile.answers} == {10}


def test_on_a_phone_text_stays_text_and_an_unheard_sound_takes_no_answer(visit, tmp_path):
    markup = "<img src=x onerror=alert(1)> & " + "long" * 30
    vocabulary = tmp_path / "states.yaml"
    vocabulary.write_text(f"states: {{stuck: '{markup}', fine: All is well}}")
    with serving("teach", "--page", "--restart", "--vocabulary", vocabulary) as (_, link):
        page = visit(link, **PHONE)
        # Looking at a page counts as a gesture, so wait for the browser's refusal unseen.
        while not any(said.text == "NotAllowedError" for said in page.console_messages()):
            page.wait_for_timeout(50)
        choose(page, markup)
        button(page, "Next").tap()
        expect(page.get_by_role("alert")).to_have_text("Play the sound first.")
        expect(button(page, "Play")).to_be_focused()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for target in page.locator("button:visible, input").all():
            box = target.bounding_box()
            assert min(box["width"], box["height"]) >= 44

        button(page, "Play").tap()
        expect(button(page, "Play again")).to_be_visible()
        button(page, "Next").dblclick()
        expect(title(page)).to_have_text("Sound 2")
    assert Profiles().unfinished("default") == 1


def test_the_page_teaches_the_running_sound_bandit(visit, ros, tmp_path):
    questions = ros.listen(Question, "sound_bandit/question", LATCHED)
    statuses = ros.listen(SoundStatus, "sound_bandit/status", LATCHED)
    node = ros.start("teaching_page", port=0)
    page = visit(ros.until(lambda: re.search(r"http://\S+", node.log))[0], **PHONE)
    expect(title(page)).to_have_text("Waiting for the robot")
    bandit = ros.start("sound_bandit", output="files", folder=tmp_path / "played")

    def asked(number):
        expect(title(page)).to_have_text(f"Sound {number}")
        ros.until(lambda: questions and questions[-1].number == number)
        return questions[-1].sound

    go_on(page, "Someone else")
    page.get_by_role("textbox", name="Name").fill("ada")
    button(page, "Start").tap()
    asked(1)
    other = visit(page.url)
    expect(other.get_by_text("ada is teaching the robot")).to_be_visible()
    other.get_by_role("textbox", name="Name").fill("bob")
    go_on(other, "Start")
    expect(title(other)).to_have_text("ada is teaching the robot")
    expect(other.get_by_role("banner")).to_contain_text("bob")
    button(page, "Play again").tap()
    choose(page, "stuck")
    go_on(page)
    go_on(page, "Stop")
    go_on(page, "Continue")
    go_on(page, "Undo")
    ros.call(SetBool, "sound_bandit/mute", data=True)
    expect(title(page)).to_have_text("The robot cannot be heard")
    ros.call(SetBool, "sound_bandit/mute", data=False)

    number = 1
    while "ada" not in Profiles():
        choose(page, CONTRARY[asked(number).bend])
        go_on(page)
        number += 1
    go_on(page, "Undo last answer")
    choose(page, CONTRARY[asked(number - 1).bend])
    assert "ada" not in Profiles()
    go_on(page)
    with page.expect_response("**/api/action") as played:
        page.get_by_role("button", name="Play stuck").tap()
    assert played.value.ok
    ros.until(lambda: statuses and statuses[-1].outcome == SoundStatus.LEARNED)
    learned = dict(zip(statuses[-1].states, statuses[-1].sounds, strict=True))
    assert (statuses[-1].profile, opinions_in(learned)) == ("ada", CONTRARY)

    # Someone who taught another day hears their own sounds, while the robot keeps to ada's.
    with closing(Profiles().teach("cy", STUDY_VOCABULARY, LearnerSettings(), seed=0)) as lesson:
        answer(lesson, opinions=USUAL | {"up": None})
    ros.until(lambda: (statuses[-1].profile, statuses[-1].not_learned) == ("cy", ["accomplished"]))
    Profiles().use("ada")
    go_on(other, "Someone else")
    other.get_by_role("textbox", name="Name").fill("Cy")
    go_on(other, "Start")
    go_on(other, "Yes, that is me")
    expect(other.get_by_role("button", name="Play accomplished")).to_contain_text("Not learned")
    theirs = astuple(Profiles().load("cy").sounds["stuck"])[:3]
    with other.expect_response("**/api/action") as response:
        other.get_by_role("button", name="Play stuck").click()
    assert response.value.ok
    ros.until(lambda: recognise(soundfile.read(tmp_path / "played" / "question.wav")[0]) == theirs)

    assert bandit.stop() == 0
    expect(title(page)).to_have_text("Waiting for the robot")
    assert node.stop() == 0
