"""A real browser at the page: by touch, by keyboard, through a crash, and with a robot."""

import csv
import re
import shutil
from functools import cache

import pytest
from nonverbal_hri.msg import Question, SoundStatus
from playwright.sync_api import expect, sync_playwright
from std_srvs.srv import SetBool

from audio_expression.profiles import Profiles
from audio_expression.synthesis import render, wav_bytes
from audio_expression.vocabulary import STUDY_VOCABULARY
from nonverbal_common.ros.node import LATCHED
from support.commands import output
from support.data import ROOT
from support.teaching import CONTRARY, open_study, opinions_in, serving, write_script

PHONE = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "is_mobile": True}
LOG_REFUSED_SOUND = """
const play = Audio.prototype.play;
Audio.prototype.play = function () {
  const started = play.call(this);
  started.catch((error) => console.log(error.name));
  return started;
};
"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--autoplay-policy=document-user-activation-required"],
        )


@pytest.fixture
def visit(browser):
    """Opens a link on a new device. No script may fail, and nothing may load from elsewhere."""
    faults, devices = [], []

    def visit(link, **device):
        devices.append(browser.new_context(**device))
        page = devices[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: link in sent.url or faults.append(sent.url))
        page.add_init_script(LOG_REFUSED_SOUND)
        page.goto(link, wait_until="commit")
        return page

    yield visit
    for device in devices:
        device.close()
    assert not faults


@cache
def sounds_by_audio(voice):
    return {wav_bytes(render(sound, voice)): sound for sound in STUDY_VOCABULARY.sounds}


def listen(page):
    """The open question's sound, told from its audio."""
    key = page.request.get(f"{page.url}api/screen").json()["id"]
    audio = page.request.get(f"{page.url}api/sound?key={key}").body()
    on_legs = "legs" in page.locator("#picture").get_attribute("alt")
    return sounds_by_audio("spot" if on_legs else "jackal")[audio]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def title(page):
    return page.get_by_role("heading")


def choose(page, state):
    page.get_by_role("radio", name=state).dispatch_event("click")
    page.get_by_role("radio", name="9", exact=True).dispatch_event("click")


def go_on(page, name="Next"):
    left = title(page).inner_text()
    button(page, name).click()  # two taps in quick succession would be a double tap
    page.wait_for_selector(f"h1:not(:text-is({left!r}))")


def test_a_whole_study_survives_a_kill_and_a_change_of_device(visit, tmp_path):
    folder, given = write_script(tmp_path / "study"), []

    def prepare(page):
        sound = listen(page)
        page.locator("#play").dispatch_event("click")
        page.wait_for_selector("text=Play again")
        choose(page, CONTRARY[sound.bend])
        given.append(CONTRARY[sound.bend])

    def proceed(page, until):
        while not until():
            if page.locator("#play").is_visible():
                prepare(page)
            else:
                for item in page.get_by_role("group").all():
                    item.get_by_role("radio").last.tap()
            go_on(page)

    with serving("study", folder) as (server, link):
        phone = visit(link, **PHONE)
        go_on(phone, "I agree to take part")
        proceed(phone, until=lambda: len(given) == 8)
        prepare(phone)
        server.kill()
        server.wait()
    button(phone, "Next").tap()
    expect(phone.get_by_role("status")).to_contain_text("connection is lost")

    with serving("study", folder, port=link.rpartition(":")[2].strip("/")):
        expect(phone.get_by_role("status")).to_be_empty()
        proceed(phone, until=lambda: title(phone).inner_text() == "Teach it once more")
        go_on(phone)
        proceed(phone, until=lambda: title(phone).inner_text() == "Sound 4")
        open_question = listen(phone)
        phone.close()

        tablet = visit(link, has_touch=True)
        expect(title(tablet)).to_have_text("Sound 4")
        assert listen(tablet) == open_question
        tablet.locator("#play").tap()
        proceed(tablet, until=lambda: title(tablet).inner_text() == "How was it?")
        tablet.get_by_role("textbox").fill("Très <b>bien</b>")
        tablet.reload()
        proceed(tablet, until=lambda: title(tablet).inner_text() == "Thank you")
        go_on(tablet, "Next participant")

    output("audio-expression", "export", folder, "-o", tmp_path / "tables")
    tables = {
        path.stem: list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        for path in (tmp_path / "tables").iterdir()
    }
    trials = tables["recognition"]
    assert [row["answer"] for row in trials[:6] + tables["answers"] + trials[6:]] == given
    assert tables["surveys"][-1]["reply"] == "Très <b>bien</b>"

    second = open_study(folder)
    second.step_until("Thank you")
    report = output("audio-expression", "analyze", folder, "-o", tmp_path / "report.html")
    assert "before learning: 6/12" in report  # only the second hears the starting sounds as meant
    assert "after learning: 12/12" in report


def test_a_lesson_works_by_keyboard_alone_and_survives_a_reload(visit):
    with serving("teach", "ada", "--page") as (_, link):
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
        keys("Tab", "Tab", "Space", "Enter")  # no confidence yet, so the browser asks for one
        expect(page.get_by_role("radio", name="0, Not at all")).to_be_focused()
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


def test_a_small_phone_shows_all_six_states_and_then_the_scale(visit):
    vocabulary = ROOT / "config" / "vocabularies" / "delivery.yaml"
    with serving("teach", "--page", "--restart", "--vocabulary", vocabulary) as (_, link):
        page = visit(link, **PHONE | {"viewport": {"width": 320, "height": 568}})

        def is_in_sight(name):
            box = page.get_by_role("radio", name=name).bounding_box()
            return box["y"] + box["height"] <= button(page, "Next").bounding_box()["y"]

        assert is_in_sight("None of these")
        page.get_by_role("radio", name="stuck").tap()
        assert is_in_sight("10, Certain")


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

    assert bandit.stop() == 0
    expect(title(page)).to_have_text("Waiting for the robot")
    assert node.stop() == 0
