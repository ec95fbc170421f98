"""Profiles are kept, switched, copied and refined, and none is lost to a later lesson."""

import random
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from audio_expression.learners import LearnerSettings
from audio_expression.profiles import Profile, Profiles
from audio_expression.sound import Sound
from audio_expression.vocabulary import STUDY_VOCABULARY, Vocabulary
from nonverbal_common.errors import NonverbalError
from support.commands import output, refusal
from support.teaching import CONTRARY, USUAL, answer, opinions_in

VERSION_1 = Path(__file__).with_name("stored") / "listeners"
OTHER_STATES = Vocabulary(states={"stuck": "It needs help", "charging": "It is charging"})


def teach(name, opinions=USUAL, count=1000, vocabulary=STUDY_VOCABULARY, **options):
    lesson = Profiles().teach(name, vocabulary, LearnerSettings(), seed=0, **options)
    with closing(lesson):
        answer(lesson, count, opinions)
    return lesson


def profiles_command(*arguments):
    return output("audio-expression", "profiles", *arguments)


def test_the_next_start_uses_the_profile_last_taught_or_chosen():
    profiles = Profiles()
    assert (profiles.current(), profiles.names()) == ("default", [])
    teach("ada")
    teach("Bo Å", CONTRARY)
    teach("cy", count=1)
    assert (profiles.current(), profiles.names()) == ("Bo Å", ["Bo Å", "ada"])
    profiles_command("use", "ada")
    assert [line.split()[:2] for line in profiles_command().splitlines()][2] == ["*", "ada"]
    profiles_command("delete", "ada")
    assert (profiles.current(), profiles.names()) == ("default", ["Bo Å"])
    assert "The profiles are: Bo Å" in refusal("audio-expression", "profiles", "use", "ada")


def test_an_unfinished_lesson_leaves_the_profile_alone():
    teach("ada")
    before = Profiles().load("ada")
    teach("ada", CONTRARY, count=2)
    assert (Profiles().load("ada"), Profiles().unfinished("ada")) == (before, 2)


def test_random_answers_leave_the_profile_alone():
    teach("ada")
    failures = 0
    for seed in range(10):
        before, dice = Profiles().revisions("ada"), random.Random(seed)
        with closing(
            Profiles().teach("ada", STUDY_VOCABULARY, LearnerSettings(), seed=0, restart=True)
        ) as lesson:
            while question := lesson.question:
                lesson.answer(question.id, dice.choice([*STUDY_VOCABULARY.states, None]), 5)
        if not lesson.outcome.trusted:
            failures += 1
            assert "random" in lesson.outcome.message
            assert (Profiles().revisions("ada"), Profiles().unfinished("ada")) == (before, 0)
            lesson.undo(lesson.ended_by)
            assert Profiles().revisions("ada") == before
            lesson.close()
    assert failures


def test_a_new_lesson_can_be_taken_back():
    teach("ada")
    assert "no earlier revision" in refusal("audio-expression", "profiles", "restore", "ada")
    teach("ada", CONTRARY)
    assert opinions_in(Profiles().load("ada").sounds) == CONTRARY
    profiles_command("restore", "ada")
    assert opinions_in(Profiles().load("ada").sounds) == USUAL
    assert opinions_in(Profiles().load("ada", 2).sounds) == CONTRARY
    assert f"{Profiles().load('ada').sounds['stuck']}" in profiles_command("show")


def stored_files():
    return {path: path.read_bytes() for path in Profiles().folder.rglob("*.json")}


@pytest.mark.parametrize("taught", [[], ["bo"], ["ada", "bo"]])
def test_undoing_the_last_answer_puts_back_all_that_was_stored(taught):
    for name in taught:
        teach(name)
    before, lesson = stored_files(), teach("ada", CONTRARY)
    ended, last_id = lesson.journal, lesson.ended_by
    with pytest.raises(NonverbalError, match="id of its last question"):
        lesson.undo("")
    lesson.undo(last_id)
    with pytest.raises(NonverbalError, match="not the open one"):
        lesson.undo(last_id)
    with pytest.raises(NonverbalError, match="being taught elsewhere"):
        teach("ada")
    after = stored_files()
    del after[Profiles().folder_of("ada").journal_file]
    assert (after, Profiles().unfinished("ada")) == (before, len(ended.answers) - 1)
    answer(lesson, opinions=CONTRARY)
    assert (lesson.journal, Profiles().current()) == (ended, "ada")


@pytest.mark.parametrize(
    "change",
    [
        lambda: teach("ada", count=1),
        lambda: Profiles().add("ada", Profiles().load("ada")),
        lambda: Profiles().delete("ada"),
    ],
)
def test_undo_never_takes_back_what_came_after_the_lesson(change):
    lesson = teach("ada")
    change()
    before = stored_files()
    with pytest.raises(NonverbalError, match="has changed since"):
        lesson.undo(lesson.ended_by)
    assert (stored_files(), lesson.question) == (before, None)
    teach("ada")  # the lock is free


def test_a_copy_on_another_robot_can_be_refined_there(tmp_path, monkeypatch):
    teach("ada", CONTRARY)
    original = Profiles().load("ada")
    profiles_command("export", "ada", tmp_path / "ada.json")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "other robot"))
    profiles_command("import", tmp_path / "ada.json")
    assert Profiles().load("ada") == original

    more = teach("ada", CONTRARY, refine=True).journal.answers
    assert len(more) >= 3
    assert Profiles().load("ada").answers == original.answers + more


def test_answers_among_other_states_are_not_built_on():
    teach("ada")
    assert Profiles().summary("ada", OTHER_STATES).new_states == ("charging",)
    assert not teach("ada", count=0, vocabulary=OTHER_STATES, refine=True).journal.earlier
    teach("bo", count=2)
    with pytest.raises(NonverbalError, match="other states"):
        teach("bo", vocabulary=OTHER_STATES)
    assert Profiles().unfinished("bo") == 2
    assert teach("bo", count=0, vocabulary=OTHER_STATES, restart=True).question.number == 1


def test_a_state_that_was_not_taught_keeps_its_starting_sound(caplog):
    teach("ada", CONTRARY)
    sounds = Profiles().load("ada").sounds_for(OTHER_STATES)
    assert sounds["stuck"].bend == "up"
    assert sounds["charging"] == OTHER_STATES.states["charging"].sound
    assert "charging" in caplog.text


@pytest.mark.parametrize("name", ["", "..", "../up", "a/b", ".current", "x" * 61])
def test_a_name_cannot_leave_the_folder(name):
    with pytest.raises(NonverbalError, match="cannot be a name"):
        teach(name)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"version": 1', '"version": 99', "Upgrade"),
        ('"listener profile"', '"lesson"', "not a listener profile"),
        ('"bpm": 180', '"bpm": 0', "bpm must be"),
        ("}\n", "", "not a listener profile"),
    ],
)
def test_a_bad_file_is_not_a_profile(tmp_path, old, new, reason):
    path = tmp_path / "bad.json"
    path.write_text((VERSION_1 / "ada" / "1.json").read_text().replace(old, new))
    with pytest.raises(NonverbalError, match=reason):
        Profile.load(path)


def test_stray_copies_are_no_profiles_or_revisions():
    profiles = Profiles()
    shutil.copytree(VERSION_1, profiles.folder)
    shutil.copytree(VERSION_1 / "ada", profiles.folder / "ada (copy)")
    shutil.copy(VERSION_1 / "ada" / "1.json", profiles.folder / "ada" / "02.json")
    assert (profiles.names(), profiles.revisions("ada")) == (["ada"], [1])


def test_a_damaged_lesson_or_choice_names_the_way_out():
    profiles = Profiles()
    shutil.copytree(VERSION_1, profiles.folder)
    for name in ("ada/lesson.json", ".current.json"):
        (profiles.folder / name).write_text("{")
    assert profiles.unfinished("ada") == 0
    with pytest.raises(NonverbalError, match="profiles use"):
        profiles.current()
    with pytest.raises(NonverbalError, match="Restart the lesson"):
        teach("ada")
    teach("ada", restart=True)
    assert (profiles.current(), profiles.revisions("ada")) == ("ada", [1, 2])


def test_a_last_answer_that_is_refused_stores_no_profile():
    profiles = Profiles()
    (profiles.folder / ".current.json").mkdir(parents=True)
    with pytest.raises(NonverbalError, match="cannot write"):
        teach("ada")
    assert "ada" not in profiles
    assert profiles.unfinished("ada")


def test_files_of_the_first_release_still_open():
    profiles = Profiles()
    shutil.copytree(VERSION_1, profiles.folder)
    assert profiles.load(profiles.current()).sounds["stuck"] == Sound(180, 4, "down")
    assert teach("ada", count=0).question.number == 2
