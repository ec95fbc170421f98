"""The study follows its protocol, keeps its design, and exports what was answered."""

import re
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import yaml

from audio_expression.page.labels import StudyLabels
from audio_expression.profiles import Profiles
from audio_expression.sound import Sound
from audio_expression.study.export import export_study
from audio_expression.study.folder import StudyFolder
from audio_expression.study.listener_logs import read_people
from audio_expression.study.logs import Design, load_participants, participant_file
from audio_expression.study.tables import read_study
from audio_expression.vocabulary import STUDY_VOCABULARY
from nonverbal_common.errors import NonverbalError
from support.commands import output, refusal
from support.data import real_data
from support.teaching import CONTRARY, Visitor, open_lesson, open_study, table, write_script

CONSENT, THANKS = "A study of robot sounds", "Thank you"


@pytest.fixture
def folder(tmp_path):
    return write_script(tmp_path / "study")


def without_times(tables):
    return {name: re.sub(rb"[\d-]+T[\d:+]+", b"", content) for name, content in tables.items()}


def test_the_protocol_is_the_papers_and_resumes_from_every_screen(folder):
    visitor, titles, played = open_study(folder), [], []
    while (screen := visitor.place).title != THANKS:
        visitor = open_study(folder)
        assert visitor.place == screen
        if screen.choices:
            clip = screen.clips[screen.id]
            assert clip.voice.name == screen.picture.stem
            played[-1].append((clip.voice.name, clip.sound))
        else:
            titles.append(screen.title)
            played.append([])
        visitor.step(CONTRARY)
    assert titles == [
        CONSENT, "About you", "Meet the robots", "Teach the robot", "Teach it once more",
        "Hear the robots again", "How was it?",
    ]  # fmt: skip
    before, first_run, second_run, after = played[2:6]
    (person,) = load_participants(folder)
    starting = [state.sound for state in STUDY_VOCABULARY.states.values()]
    for heard, sounds in [(before, starting), (after, person.runs[1].outcome.sounds.values())]:
        assert [voice for voice, _ in heard] == ["jackal"] * 3 + ["spot"] * 3
        assert set(heard) == {(voice, sound) for voice in ("jackal", "spot") for sound in sounds}
    assert {voice for voice, _ in first_run + second_run} == {"jackal"}

    rows = table(folder, "answers.csv")
    assert [Sound(int(r["bpm"]), int(r["bpl"]), r["bend"]) for r in rows] == [
        sound for _, sound in first_run + second_run
    ]
    assert all(row["answer"] == CONTRARY[row["bend"]] for row in rows)
    assert Counter(
        (row["phase"], row["answer"] == row["state"]) for row in table(folder, "recognition.csv")
    ) == {("before", False): 6, ("after", True): 6}
    assert len(table(folder, "final_q.csv")) == 2 * 3 * 27
    assert table(folder, "surveys.csv")[-1]["reply"] == "'=1+1"


def test_the_export_has_the_columns_of_the_published_data(folder):
    open_study(folder)
    for name in ("answers.csv", "final_q.csv", "recognition.csv"):
        header = (real_data("sound_study") / name).read_text().splitlines()[0]
        ours = export_study(folder)[name].decode("utf-8-sig").strip()
        assert ours.startswith(header.removesuffix(",sound_certain,target_certain"))


def test_orders_are_balanced_among_those_who_finish(folder):
    visitor = open_study(write_script(folder, changes=[("questions: 0", "questions: 2")]))
    for ending in ("finish", "keep", "erase", "finish", "finish"):
        visitor.step_until(THANKS if ending == "finish" else "Teach the robot")
        if ending != "finish":
            visitor.press(ending, "stop")
        visitor.press("dismiss")
    assert [
        (r["participant"], r["order"], r["status"]) for r in table(folder, "participants.csv")
    ] == [
        ("1", "bayes first", "finished"),
        ("2", "ucb1-informed first", "left"),
        ("3", "ucb1-informed first", "erased"),
        ("4", "ucb1-informed first", "finished"),
        ("5", "bayes first", "finished"),
    ]
    for name in ("recognition.csv", "surveys.csv"):
        assert {row["participant"] for row in table(folder, name)} == set("1245")
    assert len(read_people([str(folder), f"{folder}/"], "")[1]) == 3  # those who taught, once
    assert "18 to 24" not in (folder / "participants" / "003.json").read_text()


def test_a_survey_takes_only_its_own_choices(folder):
    visitor = open_study(folder)
    survey = visitor.press("agree")
    replies = {item["id"]: item["choices"][0] for item in survey["items"]}
    for change, reason in [("", "needs an answer"), ("7", "not among"), ("7" * 2001, "2000")]:
        assert reason in visitor.send("next", replies=replies | {"age": change}).text
    assert visitor.screen == survey


def test_a_trial_can_be_undone(folder):
    visitor = open_study(folder)
    visitor.step_until("Sound 1")
    assert visitor.send("undo").status_code == 409
    assert "not a state" in visitor.send("answer", state="happy", confidence=3).text
    visitor.press("answer", state="stuck", confidence=3)
    assert visitor.press("undo")["title"] == "Sound 1"
    visitor.press("answer")
    assert [(r["answer"], r["confidence"]) for r in table(folder, "recognition.csv")] == [
        ("none", "0")
    ]


@pytest.mark.parametrize("closing", [{}, {"closing_survey": {"title": "Left out"}}])
def test_the_last_answer_of_each_part_can_be_undone_even_after_a_restart(folder, closing):
    script = yaml.safe_load((folder / "study.yaml").read_text())
    (folder / "study.yaml").write_text(yaml.safe_dump(script | closing))
    visitor, parts = open_study(folder), 0
    while (screen := visitor.place).title != THANKS:
        if visitor.step()["choices"]:
            continue
        if not screen.choices:
            assert visitor.send("undo").status_code == 409
            continue
        visitor, tables = open_study(folder), export_study(folder)
        visitor.press("undo")
        again = visitor.place
        assert (again.title, *again.clips.values()) == (screen.title, *screen.clips.values())
        assert export_study(folder) != tables
        visitor.step()
        assert without_times(export_study(folder)) == without_times(tables)
        parts += 1
    assert parts == 4


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("[bayes, ucb1-informed]", "[ucb1-informed, bayes]", "learners"),
        ("ucb1_rule: paper", "ucb1_rule: study", "ucb1_rule"),
        ("voice: spot", "voice: jackal", "robots"),
        ("max_questions: 0", "max_questions: 9", "max_questions"),
        ("A little, ", "", "opening_survey"),
    ],
)
def test_the_design_is_fixed_by_the_first_participant(folder, old, new, part):
    open_study(write_script(folder, changes=[(old, new)]))
    open_study(write_script(folder)).press("agree")
    with pytest.raises(NonverbalError, match=f"changed in {part} since"):
        open_study(write_script(folder, changes=[(old, new)]))
    reworded = open_study(write_script(folder, changes=[("About you", "Über Sie")]))
    assert reworded.screen["title"] == "Über Sie"


def test_a_labs_own_vocabulary_picture_and_surveys(folder):
    script = yaml.safe_load((folder / "study.yaml").read_text())
    script |= {"vocabulary": "v.yaml", "opening_survey": {"title": "Left out"}}
    script["robots"][0]["picture"] = "r.png"
    (folder / "study.yaml").write_text(yaml.safe_dump(script))
    (folder / "r.png").write_bytes(b"our robot")
    (folder / "v.yaml").write_text(
        "parameters: {pitch: [0, 7], bend: [down, up]}\nstates: {low: Flat battery, full: Charged}"
    )
    visitor = open_study(folder)
    assert visitor.press("agree")["title"] == "Meet the robots"
    visitor.step()
    assert visitor.http.get("/api/picture").content == b"our robot"
    visitor.step_until(THANKS, {"down": "low", "up": "full"})
    assert list(table(folder, "answers.csv")[0])[5:7] == ["pitch", "bend"]
    (folder / "r.png").write_bytes(b"another robot")
    with pytest.raises(NonverbalError, match="changed in robots"):
        open_study(folder)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("max_questions: 0", "max_questions: -1", "max_questions"),
        ('listen_only: ""', "listen_only: ada", "no profile 'ada'"),
        ("  states: {}", "  states: {sleepy: {name: Müde}}", "labels has the states sleepy"),
        ("id: music", "id: age", "'age' is there twice"),
        ("[bayes, ucb1-informed]", "[bayes, bayes]", "'bayes' is there twice"),
        ("[bayes, ucb1-informed]", "[bayes, greedy]", "ucb1-uninformed"),
        ("picture: spot", "picture: dog.png", "no picture 'dog.png'"),
        ("voice: spot", "voice: dog.wav", "no voice"),
        ('prior: ""', "prior: ours.json", "ours.json"),
        ("ucb1_rule: paper", "ucb1_rule: ours", "ucb1_rule"),
        ("thanks:", "thank:", "thanks"),
    ],
)
def test_a_mistake_in_the_script_is_named_before_anyone_takes_part(folder, old, new, reason):
    with pytest.raises(NonverbalError, match=reason):
        StudyFolder(write_script(folder, changes=[(old, new)]))


def test_the_script_lists_every_label(folder):
    assert StudyFolder(folder).script.labels.model_fields_set >= set(StudyLabels.model_fields)


def test_the_commands_begin_a_study_and_never_replace_its_script(tmp_path):
    assert "not a study" in refusal("audio-expression", "export", tmp_path)
    output("audio-expression", "study", tmp_path, "--init", "--learners", "bayes,ucb1-informed")
    other = ("--init", "--learners", "bayes,ucb1-uninformed")
    assert "compares bayes and ucb1-informed" in refusal(
        "audio-expression", "study", tmp_path, *other
    )


def test_logs_of_the_first_release_still_open(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("stored") / "study", tmp_path / "study")
    assert [row["status"] for row in table(folder, "participants.csv")] == ["in progress"]
    visitor = open_study(folder)
    assert visitor.screen["title"] == "A study"
    assert visitor.press("claim")["title"] == "Sound 2"
    assert Visitor(visitor.flow, device="other").send("claim").status_code == 409
    visitor.step_until(THANKS, {"down": "low", "up": "full"})


def test_a_stray_copy_of_a_log_is_not_a_second_participant(tmp_path, caplog):
    folder = write_script(tmp_path / "study")
    open_study(folder).press("agree")
    shutil.copy(folder / "participants" / "001.json", folder / "participants" / "001 (copy).json")
    assert len(load_participants(folder)) == 1
    assert "001 (copy).json is left out" in caplog.text


def test_the_number_of_a_deleted_log_is_not_used_again(folder):
    open_study(folder).press("agree")
    participant_file(folder, 1).unlink()
    assert open_study(folder).press("agree")["whose"].startswith("Participant 2")


def test_two_devices_are_two_participants(folder):
    one = open_study(folder)
    other = Visitor(one.flow, device="tablet")
    one.step_until("Sound 2")
    assert other.screen["title"] == CONSENT
    assert "moved on" in other.send("erase", screen=one.place.stop.dialog.id).text
    assert other.press("agree")["whose"].startswith("Participant 2")
    assert "moved on" in other.send("erase", screen=one.place.stop.dialog.id).text
    other.press("erase", "stop")
    assert [row["participant"] for row in table(folder, "recognition.csv")] == ["1"]


def test_twenty_begin_at_once_in_balanced_orders(folder):
    flow = open_study(folder).flow
    visitors = [Visitor(flow, device=str(number)) for number in range(20)]
    with ThreadPoolExecutor(20) as pool:
        screens = list(pool.map(lambda visitor: visitor.press("agree"), visitors))
    assert len({screen["whose"] for screen in screens}) == 20
    rows = table(folder, "participants.csv")
    assert [int(row["participant"]) for row in rows] == list(range(1, 21))
    assert sorted(Counter(row["order"] for row in rows).values()) == [10, 10]


def test_someone_who_walked_away_long_ago_holds_no_order(folder):
    open_study(folder).press("agree")
    (gone,) = load_participants(folder)
    yesterday = {"updated": gone.updated - timedelta(days=1)}
    gone.model_copy(update=yesterday).save(participant_file(folder, 1))
    Visitor(open_study(folder).flow, device="tablet").press("agree")
    assert load_participants(folder)[1].learners == gone.learners


def test_only_the_right_code_moves_a_participant(folder):
    phone = open_study(folder)
    phone.step_until("Sound 2")
    tablet, (person,) = Visitor(phone.flow, device="tablet"), load_participants(folder)
    for wrong in ("", "-", person.code[:-1]):
        assert "that code" in tablet.send("move", "code", replies={"code": wrong}).text
    typed = person.code.lower().replace("-", " ")
    assert tablet.press("move", "code", replies={"code": typed})["title"] == "Sound 2"
    assert phone.screen["title"] == CONSENT
    assert person.code.encode() not in b"".join(export_study(folder).values())


def test_erasing_can_be_sent_twice_and_after_the_end(folder):
    visitor = open_study(write_script(folder, changes=[("questions: 0", "questions: 1")]))
    visitor.press("agree")
    leaving = visitor.place.stop.dialog.id
    visitor.step_until(THANKS)
    assert visitor.press("keep", screen=leaving)["title"] == THANKS
    for _ in range(2):
        assert visitor.press("erase", screen=leaving)["title"] == "Your answers are erased"
    assert [name for name in export_study(folder) if table(folder, name)] == ["participants.csv"]


def test_an_edited_consent_text_is_shown_and_logged(folder):
    visitor = open_study(folder)
    outdated = visitor.place.id
    write_script(folder, changes=[("is voluntary", "is up to you")])
    assert "moved on" in visitor.send("agree", screen=outdated).text
    assert "up to you" in visitor.screen["text"]
    visitor.press("agree")
    assert "up to you" in load_participants(folder)[0].consent


@pytest.mark.parametrize(
    ("edit", "cause"),
    [(("thanks:", "thanks: ["), "not valid YAML"), (("A little, ", ""), "changed")],
)
def test_a_faulty_edit_stops_only_new_participants_until_it_is_mended(folder, edit, cause):
    inside = open_study(folder)
    outside = Visitor(inside.flow, device="tablet")
    inside.press("agree")
    write_script(folder, changes=[edit])
    assert cause in outside.screen["text"]
    assert outside.send("agree").status_code == 409
    inside.step_until("Sound 2")
    write_script(folder)
    assert outside.screen["title"] == CONSENT


WRITTEN = ["-1", "+1", "1:30", "010", "1.50", "Yes"]


def test_choices_are_shown_and_exported_as_they_were_written(folder):
    edit = ("No experience, A little, Some, A lot", ", ".join(WRITTEN))
    flow = open_study(write_script(folder, changes=[edit])).flow
    for written in WRITTEN:
        visitor = Visitor(flow, device=written.encode().hex())
        survey = visitor.press("agree")
        assert survey["items"][-1]["choices"] == WRITTEN
        visitor.press("next", replies={"age": "18 to 24", "music": "No time", "robots": written})
    assert [r["reply"] for r in table(folder, "surveys.csv") if r["item"] == "robots"] == WRITTEN


def test_a_first_release_study_keeps_its_choices_and_starting_sounds(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("stored") / "study", tmp_path / "study")
    for name, old, new in [
        ("study.yaml", "[young, old]", "[1:30, +1]"),
        ("design.json", '"young"', '"90"'),
        ("design.json", '"old"', '"1"'),
        ("participants/001.json", '"young"', '"90"'),
    ]:
        (folder / name).write_text((folder / name).read_text().replace(old, new))
    began_with = Design.load(folder / "design.json").vocabulary
    (folder / "states.yaml").write_text(
        yaml.safe_dump(with_sounds_swapped(began_with), sort_keys=False)
    )
    visitor = open_study(folder)
    assert [row["reply"] for row in table(folder, "surveys.csv")] == ["1:30"]
    visitor.step_until("Sound 1")
    state = load_participants(folder)[-1].trials[0].state
    assert visitor.place.clips[visitor.place.id].sound == began_with.states[state].sound


def with_sounds_swapped(vocabulary):
    written = vocabulary.model_dump(mode="json")
    one, other = written["states"].values()
    one["sound"], other["sound"] = other["sound"], one["sound"]
    return written


def sounds_tested(visitor, folder):
    """Take the study. Gives each row of recognition.csv, with the sound that was heard."""
    heard = []
    while (screen := visitor.place).title != THANKS:
        if screen.choices and load_participants(folder)[0].step in ("before", "after"):
            heard.append(screen.clips[screen.id].sound)
        visitor.step(CONTRARY)
    return list(zip(table(folder, "recognition.csv"), heard, strict=True))


def test_both_learners_sounds_are_tested_after_capped_runs(folder):
    edits = [("learners: false", "learners: true"), ("questions: 0", "questions: 4")]
    trials = sounds_tested(open_study(write_script(folder, changes=edits)), folder)[6:]
    runs = {run.learner.learner: run for run in load_participants(folder)[0].runs}
    assert max(len(run.answers) for run in runs.values()) == 4
    assert (
        len({(row["init"], row["voice"], row["state"]) for row, _ in trials}) == len(trials) == 12
    )
    for row, sound in trials:
        assert sound == runs[row["init"]].outcome.sounds[row["state"]]
    assert len(read_study(folder).recognition) == 18


def test_a_listen_only_study_compares_a_profile_with_the_starting_sounds(folder):
    open_lesson().step_until("Your robot's sounds", CONTRARY)
    write_script(folder, changes=[('listen_only: ""', "listen_only: ada")])
    trials = sounds_tested(open_study(folder), folder)
    starting = {name: state.sound for name, state in STUDY_VOCABULARY.states.items()}
    sounds = {("before", "start"): starting, ("after", "profile"): Profiles().load("ada").sounds}
    assert len(trials) == 12
    for row, sound in trials:
        assert (row["order"], sound) == (
            "listen only",
            sounds[row["phase"], row["init"]][row["state"]],
        )
    assert not table(folder, "answers.csv")
    assert list(read_study(folder).participants["status"]) == ["finished"]


def test_each_answer_keeps_its_own_time_and_replays_through_undo(folder):
    visitor = open_study(folder)
    for part, name in (("Meet the robots", "recognition.csv"), ("Teach the robot", "answers.csv")):
        visitor.step_until(part)
        visitor.step()
        visitor.press("answer", seconds=1.5, replays=0)
        visitor.press("answer", seconds=9, replays=9)
        visitor.press("undo")
        visitor.press("answer", seconds=2.5, replays=3)
        rows = table(folder, name)
        assert [(row["seconds"], row["replays"]) for row in rows] == [("1.5", "0"), ("2.5", "3")]
        assert datetime.fromisoformat(rows[0]["time"]) >= load_participants(folder)[0].started
