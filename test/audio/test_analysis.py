"""`analyze` gives the study's figures, and no p-value that the data cannot carry."""

import shutil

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
    return [as_text([section]) for section in analyse(read_study(folder))]


def test_the_real_study_gives_its_known_figures(tmp_path):
    report = tmp_path / "report.html"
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
    ):
        assert figure in text and figure in report.read_text()
    assert report.read_text().count('src="data:image/png') == 3


def test_any_two_learners_are_compared_and_the_unfinished_left_out(study):
    edit(study, lambda t: t[(t.participant != 1) | (t.phase == "before")], "recognition.csv")
    edit(study, lambda t: t[(t.participant != 1) | (t.init != "bayes")], "final_q.csv")
    h1, h2, h3 = findings(study)
    assert "13 of 14 participants" in h1 and "/78 " in h1 and "odds ratio" in h1
    assert "13 of 14 participants" in h2 and "Order bayes first, n = 7: ucb1-uninformed" in h2
    assert "Finished runs: 27" in h3 and "bend: chi2(2)" in h3


def test_too_few_participants_get_no_p_value(study):
    edit(study, lambda t: t[t.participant <= 5])
    for text in findings(study):
        assert "too few participants" in text and "p =" not in text


def test_one_order_is_named_as_a_limit(study):
    edit(study, lambda t: t[t.participant % 2 == 1])
    h1, h2, _ = findings(study)
    assert "Only one order" in h1 and "+ order" not in h1
    assert "cannot be told apart from practice" in h2


@pytest.mark.parametrize(
    "always_right", ["phase == 'after'", "state == 'stuck'", "participant > 0"]
)
def test_separation_gets_no_p_value(study, always_right):
    edit(
        study,
        lambda t: t.assign(answer=t.state.where(t.eval(always_right), t.answer)),
        "recognition.csv",
    )
    h1, h2, _ = findings(study)
    assert "perfect separation" in h1 and "p =" not in h1 and "odds ratio" not in h1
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
    h1, _, _ = findings(study)
    assert "0 of 14" in h1 and "18 answers" in h1 and "spott" in h1


def test_letter_case_makes_no_new_state(study):
    expected = findings(study)
    edit(study, lambda t: t.assign(state=t.state.where(t.index < 50, t.state.str.upper())), "[fr]*")
    assert findings(study) == expected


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
    while visitor.flow.screen().title != "Thank you":
        visitor.step(CONTRARY)
    h1, h2, _ = findings(folder)
    assert "before learning: 0/6" in h1 and "after learning: 6/6" in h1
    assert "1 of 1 participants finished" in h2
    with pytest.raises(NonverbalError, match="found those of 1"):
        read_people([str(folder)], "")
