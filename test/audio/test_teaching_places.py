"""On the teaching page each device is its own person, and no screen is a dead end."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

from audio_expression.learners import LearnerSettings
from audio_expression.profiles import Profiles
from audio_expression.profiles.profile import POOLED
from audio_expression.vocabulary import STUDY_VOCABULARY, load_vocabulary
from nonverbal_common.errors import NonverbalError
from support.commands import output
from support.data import ROOT
from support.teaching import CONTRARY, USUAL, Visitor, open_lesson, opinions_in

LEARNED = "Your robot's sounds"


def taught(opinions=USUAL):
    page = open_lesson()
    page.step_until(LEARNED, opinions)
    return page


def named(page, name):
    dialog = None if page.place.id == "naming" else "rename"
    return page.press("start", dialog, replies={"name": name})


def restarted(page, name="ada"):
    """The kernel would let go of a dead server's locks."""
    for lesson in page.flow._backend._lessons.values():
        lesson.close()
    return open_lesson(name)


def labels_of(screen):
    return [button["label"] for button in screen["buttons"]]


def test_two_devices_teach_at_once():
    ada = open_lesson()
    bob = Visitor(ada.flow, device="tablet")
    offered_to_both = bob.place.id
    ada.press("start")
    assert "moved on" in bob.send("start", screen=offered_to_both).text
    assert bob.screen["title"] == "Who is teaching?"
    named(bob, "bob")
    assert "moved on" in bob.send("answer", screen=ada.place.id).text
    while ada.place.choices or bob.place.choices:
        for page, opinions in ((ada, USUAL), (bob, CONTRARY)):
            if page.place.choices:
                page.step(opinions)
    assert [opinions_in(Profiles().load(name).sounds) for name in ("ada", "bob")] == [
        USUAL,
        CONTRARY,
    ]


def test_someone_else_goes_on_after_a_restart_and_every_screen_says_who():
    page = taught()
    before = Profiles().load("ada")
    screens = [named(page, "bob"), *(page.step(CONTRARY) for _ in range(2))]
    page = restarted(page)
    assert page.screen == screens[-1]
    while page.place.choices:
        screens.append(page.step(CONTRARY))
    assert {screen["whose"] for screen in screens} == {"Profile: bob"}
    assert opinions_in(Profiles().load("bob").sounds) == CONTRARY
    assert (Profiles().revisions("ada"), Profiles().load("ada")) == ([1], before)
    assert restarted(page, "cy").screen["whose"] == "Profile: cy"


@pytest.mark.parametrize("typed", ["ada", "Ada"])
def test_a_name_in_use_is_asked_about_and_its_owner_can_just_listen(typed):
    first = taught()
    second = Visitor(first.flow, device="tablet")
    assert named(second, typed)["title"] == "Are you ada?"
    assert second.press("rename")["title"] == "Who is teaching?"
    assert first.screen["title"] == LEARNED
    named(second, typed)
    assert second.press("confirm")["title"] == LEARNED
    heard = {state: clip.sound for state, clip in second.place.clips.items()}
    assert heard == Profiles().load("ada").sounds
    assert (Profiles().names(), Profiles().revisions("ada")) == (["ada"], [1])
    assert not Profiles().folder_of("ada").journal_file.exists()
    assert restarted(first).screen["title"] == "Who is teaching?"


def test_a_lesson_moves_with_its_listener():
    first = open_lesson()
    first.step_until("Sound 2")
    question, second = first.place.id, Visitor(first.flow, device="tablet")
    named(second, "ada")
    assert second.press("confirm")["id"] == question
    assert "moved on" in first.send("answer", screen=question).text


@pytest.mark.parametrize(
    ("name", "retyped"),
    [("O'Brien", "o\u2019brien"), ("प्रिया", "प्रिया"), ("Zoe\u0308", "ZO\u00cb"), ("李", "李")],
)
def test_people_have_names_of_every_kind(name, retyped):
    page = open_lesson()
    assert named(page, name)["title"] == "Sound 1"
    page.step_until(LEARNED)
    assert named(page, retyped)["title"].startswith("Are you")
    assert Profiles().names() == [Profiles().resolve(retyped)]


def test_a_visitor_hears_a_pooled_profile_but_teaches_their_own():
    taught()
    pooled = Profiles().load("ada").model_copy(update={"learner": POOLED, "answers": ()})
    Profiles().add("everyone", pooled)
    page = open_lesson("everyone")
    assert (labels_of(page.screen), len(page.screen["samples"])) == (["Teach my own sounds"], 3)
    assert page.send("restart").status_code == 409
    assert named(page, "Everyone")["title"] == "Are you everyone?"
    assert labels_of(page.press("confirm")) == ["Teach my own sounds"]
    named(page, "bob")
    page.step_until(LEARNED, CONTRARY)
    for options in ({}, {"refine": True}, {"restart": True}):
        with pytest.raises(NonverbalError, match="pooled from many listeners"):
            Profiles().teach("everyone", STUDY_VOCABULARY, LearnerSettings(), **options)
    assert (Profiles().revisions("everyone"), Profiles().load("everyone")) == ([1], pooled)


def test_a_place_finds_its_lesson_when_the_profile_is_spelt_anew():
    page = open_lesson("Ada")
    page.step_until(LEARNED)
    (Profiles().folder / "Ada").rename(Profiles().folder / "ada")
    assert page.press("refine")["title"] == "Sound 1"


def test_a_profile_that_lacks_states_offers_to_teach_them():
    delivery = load_vocabulary(ROOT / "config" / "vocabularies" / "delivery.yaml")
    taught()
    page = open_lesson(vocabulary=delivery)
    lacking = [sample["state"] for sample in page.screen["samples"] if sample["detail"]]
    assert lacking == ["waiting", "passing", "low_battery"]
    assert labels_of(page.screen)[-1] == "Teach the new states"
    assert len(page.step()["choices"]) == 6


@pytest.mark.parametrize("damaged", ["lesson.json", "1.json"])
def test_a_damaged_file_gets_its_cause_and_a_way_on(damaged):
    page = taught()
    (Profiles().folder / "ada" / damaged).write_text("{")
    page = restarted(page)
    assert page.screen["title"] == "What was saved cannot be used"
    assert damaged in page.screen["text"]
    page.step_until(LEARNED, CONTRARY)
    assert opinions_in(Profiles().load("ada").sounds) == CONTRARY


def test_a_lesson_that_learned_nothing_says_why_and_leads_back_to_the_sounds():
    page = taught()
    page.press("restart")
    while page.place.choices:
        page.press("answer")
    failed = page.screen
    assert (failed["title"], len(failed["samples"])) == ("That did not work", 3)
    assert "did not tell the sounds apart" in failed["text"]
    assert labels_of(failed)[-2:] == ["Keep the sounds as they are", "Try again"]
    assert page.press("stop")["title"] == LEARNED
    assert Profiles().revisions("ada") == [1]


def test_a_state_that_was_not_learned_keeps_its_sound_and_is_marked():
    page = taught(CONTRARY)
    before = Profiles().load("ada").sounds
    page.press("restart")
    page.step_until(LEARNED, CONTRARY | {"up": None})
    profile = Profiles().load("ada")
    assert (profile.not_learned, profile.sounds["stuck"]) == (("stuck",), before["stuck"])
    assert set(profile.certainty) == {"accomplished", "progressing"}
    assert [sample["detail"] for sample in page.screen["samples"]] == ["Not learned", "", ""]
    shown = output("audio-expression", "profiles", "show").splitlines()
    assert [line.split()[0] for line in shown if line.rstrip().endswith("not learned")] == ["stuck"]


def test_an_answer_with_no_rating_is_stored_as_such():
    page = open_lesson()
    page.press("start")
    page.press("answer", state="stuck")
    page.step_until(LEARNED)
    assert Profiles().load("ada").answers[0].confidence is None


def test_a_lesson_of_the_first_release_goes_on():
    shutil.copytree(Path(__file__).with_name("stored") / "listeners", Profiles().folder)
    page = open_lesson()
    assert page.screen["title"] == "Go on where you stopped"
    assert page.step()["title"] == "Sound 2"
    page.step_until(LEARNED)
    assert Profiles().revisions("ada") == [1, 2]


def test_one_file_translates_the_page(tmp_path):
    path = tmp_path / "words.yaml"
    assert open_lesson(labels=str(path)).screen["title"] == "Teach the robot its sounds"
    words = dict.fromkeys(yaml.safe_load(path.read_text()), "ж")
    words["states"] = {state: {"name": "ж", "meaning": "ж"} for state in STUDY_VOCABULARY.states}
    path.write_text(yaml.safe_dump(words))
    page = open_lesson(labels=str(path))
    screens = [page.screen, page.step()]
    while page.place.choices:
        screens.append(page.step())
    screens += [screens[0]["buttons"][0]["dialog"], named(page, "ada")]
    said = [page.send("confirm", screen="earlier").text]
    for screen in screens:
        said += [screen["title"], screen["text"], screen["whose"], *labels_of(screen)]
        said += [
            state["name"] + state["meaning"] for state in screen["choices"] + screen["samples"]
        ]
    assert not re.findall("[A-Za-z]+", " ".join(said))
