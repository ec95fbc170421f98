"""`analyze` gives the study's figures, and no p-value that the data cannot carry."""

import shutil

import numpy as np
import pandas as pd
import pytest

from audio_expression import Vocabulary
from audio_expression.study.analysis.hypotheses import analyse
from audio_expression.study.analysis.report import as_html, as_text
from audio_expression.study.listener_logs import read_people
from audio_expression.study.tables import read_study
from nonverbal_common.errors import NonverbalError
from support.commands import output
from support.data import real_data
from support.study_tables import write_study_tables
from support.teaching import CONTRARY, open_study, write_script


@pytest.fixture(scope="module")
def invented(tmp_path_factory):
    return write_study_tables(tmp_path_factory.mktemp("invented") / "study", people=14)


@pytest.fixture
def study(invented, tmp_path):
    return shutil.copytree(invented, tmp_path / "study")


def edit(folder, change, pattern="*.csv"):
    for path in folder.glob(pattern):
        change(pd.read_csv(path)).to_csv(path, index=False)


def findings(folder):
    """Each section's text, but for the account of who took part."""
    return [as_text([section]) for section in analyse(read_study(folder))[1:]]


def account(folder):
    return as_text(analyse(read_study(folder))[:1])


def test_the_real_study_gives_its_known_figures(tmp_path):
    report = tmp_path / "report.html"
    report.write_text(as_html("Study report: an earlier one", []))
    text = output("audio-expression", "analyze", real_data("sound_study"), "-o", report)
    for figure in (
        "before learning: 73/108",
        "after learning: 98/108",
        "odds ratio 4.863 (95% interval 2.24 to 10.55), p = 6.3e-05",
        "UI, n = 12: uninformed 39.08 against informed 15.58, p = 0.0025",
        "IU, n = 6: uninformed 41.50 against informed 19.83, p = 0.035",
        "bend: chi2(2) = 30.61, p = 2.3e-07",
        "init: chi2(1) = 19.27, p = 1.1e-05",
        "bpl: chi2(2) = 5.29, p = 0.071",
        "bpm: chi2(2) = 0.22, p = 0.89",
        "Yes: recognition went from 68% to 91% (+23 points",
        "clustered by person: odds ratio 4.863 (95% interval 1.53 to 15.42), p = 0.01",
        "Yes: informed took 17.0 steps and uninformed 39.9",
        "People agree on what these mean: bend (54.2% of the variance), then bpl",
        "down (86%)",
    ):
        assert figure in text and figure in report.read_text()
    assert report.read_text().count('src="data:image/png') == 3


def test_any_two_learners_are_compared_and_the_unfinished_left_out(study):
    edit(study, lambda t: t[(t.participant != 1) | (t.phase == "before")], "recognition.csv")
    edit(study, lambda t: t[(t.participant != 1) | (t.init != "bayes")], "final_q.csv")
    h1, h2, h3 = findings(study)
    assert "/78 " in h1 and "on 13 people" in h1 and "odds ratio" in h1
    assert "Order bayes first, n = 7: ucb1-uninformed" in h2 and "bend: chi2(2)" in h3

    statuses = ["left", *["finished"] * 13, "erased", "erased", "in progress"]
    people = pd.DataFrame({"participant": range(1, 18), "order": "any", "status": statuses})
    people.to_csv(study / "participants.csv", index=False)
    assert account(study).split("\n  ")[1:] == [
        "17 began: 13 finished, 1 left and let their answers be kept, 2 left and had their"
        " answers erased, 1 still in progress.",
        "Recognition is that of the 13 who answered every trial.",
        "The trials are stuck, accomplished, progressing, in the voices jackal, spot.",
        "H2 uses the 13 who finished both learning runs.",
        "H3 uses the 27 finished runs of 14 people.",
    ]


def test_both_learners_sounds_are_compared_within_a_person(tmp_path):
    study = write_study_tables(tmp_path / "study", people=8, test_both=True)
    misheard = "init != 'bayes' and state == 'stuck' or phase == 'before' and voice == 'spot'"
    edit(study, lambda t: t.assign(answer=t.state.mask(t.eval(misheard), "none")), "recog*")
    edit(study, lambda t: t[:-1], "recog*")
    h1, compared, _, _ = findings(study)
    assert "Yes: recognition went from 33% to 83%" in h1
    assert "Yes, those of bayes: 100% for bayes against 67% for ucb1-uninformed (+33" in compared
    assert float(compared.split("on 7 people, p = ")[1].split(")")[0]) == pytest.approx(
        2 / 2**7, 0.2
    )


def test_a_listen_only_study_gets_one_question(study):
    edit(study, lambda t: t.assign(init=t.init.where(t.init == "start", "profile")), "recog*")
    edit(study, lambda t: t.assign(order="listen only"), "recog*")
    edit(study, lambda t: t[:0], "[af]*")
    (text,) = findings(study)
    assert "Correct with the profile's sounds" in text and "practice" not in text
    assert "H2" not in account(study)


def test_a_parameter_whose_levels_each_mean_another_state_ranks_first(study):
    meanings = {"down": "stuck", "up": "accomplished", "flat": "progressing"}
    edit(study, lambda t: t.assign(q=np.where(t.bend.map(meanings) == t.state, 5, -5)), "final*")
    sounds = [
        (1, 100, "true"),
        (2, 100, "true"),
        (3, 180, "true"),
        (4, 180, "FALSE"),
        (5, 180, "false"),
    ]
    learned = pd.DataFrame(sounds, columns=["participant", "bpm", "learned"])
    learned = learned.assign(order="any", init="bayes", state="stuck", bpl=2, bend="down")
    learned.to_csv(study / "learned.csv", index=False)
    h3 = analyse(read_study(study))[-1]
    assert h3.answer == "People agree on what these mean: bend (100.0% of the variance)."
    assert "bend: chi2(2) = 0.00, p = 1." in h3.lines
    assert h3.table.to_numpy().tolist() == [
        ["stuck", "100 (67%)", "2 (100%)", "down (100%)", "2 of 3"]
    ]


def test_too_few_participants_get_no_p_value(study):
    edit(study, lambda t: t[t.participant <= 5])
    for text in findings(study):
        assert "Too early to tell" in text and "too few participants" in text and "p =" not in text


def test_one_order_is_named_as_a_limit(study):
    edit(study, lambda t: t[t.participant % 2 == 1])
    h1, h2, _ = findings(study)
    assert "Only one order" in h1 and "+ order" not in h1
    assert "cannot be told apart from practice" in h2


@pytest.mark.parametrize(
    "always_right", ["phase == 'after'", "state == 'stuck'", "participant > 0"]
)
def test_separation_gets_no_odds_ratio(study, always_right):
    edit(
        study,
        lambda t: t.assign(answer=t.state.where(t.eval(always_right), t.answer)),
        "recognition.csv",
    )
    h1, h2, _ = findings(study)
    assert "perfect separation" in h1 and "odds ratio" not in h1 and "sign-flip test" in h1
    assert "p =" in h2


def test_a_missing_table_or_folder_is_named(study, caplog):
    (study / "final_q.csv").unlink()
    h1, h2, h3 = findings(study)
    assert "odds ratio" in h1 and "No test" in h2 and "No test" in h3
    assert "final_q.csv" in caplog.text
    with pytest.raises(NonverbalError, match="neither a study's folder"):
        read_study(study.parent)


def test_tables_pasted_together_twice_are_refused(study):
    edit(study, lambda t: pd.concat([t, t]), "recognition.csv")
    with pytest.raises(NonverbalError, match="line 170: an earlier line has the same participant"):
        read_study(study)


def test_a_run_spelt_in_two_ways_is_refused(study):
    edit(study, lambda t: t.astype({"participant": float}), "final_q.csv")
    with pytest.raises(NonverbalError, match=r"participant '1\.0' with 'bayes' is in final_q"):
        read_study(study)


@pytest.mark.parametrize(
    ("file", "column", "cause"),
    [
        ("answers.csv", "order", "another order"),
        ("recognition.csv", "order", "another order"),
        ("recognition.csv", "answer", "one of accomplished, none, progressing, stuck"),
    ],
)
def test_a_mistyped_cell_is_refused_and_not_counted(study, file, column, cause):
    edit(study, lambda t: t.assign(**{column: t[column].where(t.index != 3, "stuk")}), file)
    with pytest.raises(NonverbalError, match=f"{file}, line 5: .*{cause}"):
        read_study(study)


def test_a_mistyped_voice_is_shown_where_it_leaves_everyone_out(study):
    edit(study, lambda t: t.assign(voice=t.voice.where(t.index != 3, "spott")), "recognition.csv")
    assert "the 0 who answered every trial" in account(study) and "spott" in account(study)


def test_letter_case_makes_no_new_state(study):
    expected = findings(study)
    edit(study, lambda t: t.assign(state=t.state.where(t.index < 50, t.state.str.upper())), "[fr]*")
    assert [*map(str.lower, findings(study))] == [*map(str.lower, expected)]


@pytest.mark.parametrize(
    "parameters",
    [
        {"pitch": (0, 5, 9, 12)},
        {"bpm": (90, 160), "bend": ("up", "down"), "pitch": (0, 7), "timbre": ("bell", "rough")},
    ],
)
def test_any_vocabulary_is_drawn_and_its_names_stay_text(tmp_path, parameters):
    vocabulary = Vocabulary(states={"lost": "Lost", "full": "Full"}, parameters=parameters)
    study = write_study_tables(tmp_path / "study", people=6, vocabulary=vocabulary)
    edit(study, lambda t: t.replace({"lost": r"$\lost$", "bayes": "<b>$_$"}))
    page = as_html("<i>", analyse(read_study(study)))
    assert page.count("<img") == 3 and "&lt;b&gt;$_$" in page
    assert "<b>" not in page and "<i>" not in page
    assert ("add up the levels of timbre" in page) == (len(parameters) > 3)


def test_a_running_studys_own_folder_is_read_at_every_stage(tmp_path):
    folder = write_script(tmp_path / "study")
    visitor = open_study(folder)
    assert all("No test" in text for text in findings(folder))
    for _ in range(12):
        visitor.step(CONTRARY)
    assert all("No test" in text for text in findings(folder))
    visitor.step_until("Thank you", CONTRARY)
    h1, h2, _ = findings(folder)
    assert "before learning: 0/6" in h1 and "after learning: 6/6" in h1
    assert "n = 1" in h2 and "1 began: 1 finished" in account(folder)
    with pytest.raises(NonverbalError, match="found those of 1"):
        read_people([str(folder)], "")
