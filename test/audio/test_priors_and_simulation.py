"""A lab fits its own prior, and compares the learners on its own people."""

import json
from itertools import permutations

import numpy as np
import pytest

from audio_expression import STUDY_VOCABULARY, Answer, Sound, Vocabulary, make_learner
from audio_expression.learners import LearnerSettings
from audio_expression.learners.prior import SHIPPED, Prior, fit_prior
from audio_expression.profiles import Profiles
from audio_expression.study.listener_logs import read_people
from audio_expression.study.simulation.comparison import real_people
from audio_expression.study.simulation.listeners import permuted, resampled, smoothed
from audio_expression.study.tables import read_answers
from nonverbal_common.errors import NonverbalError
from support.commands import output, refusal
from support.data import real_data
from support.study_tables import write_study_tables

BY_BEEPS = {1: "accomplished", 2: "progressing", 4: "stuck"}


def goes_by_beeps():
    return [Answer(sound, BY_BEEPS[sound.bpl], 7) for sound in STUDY_VOCABULARY.sounds]


def teach_profile(name, settings, seed):
    lesson = Profiles().teach(name, STUDY_VOCABULARY, settings, seed=seed)
    while question := lesson.question:
        lesson.answer(question.id, BY_BEEPS[question.sound.bpl], 8)
    lesson.close()
    return len(Profiles().load(name).answers)


def test_a_prior_fitted_to_stored_profiles_shortens_the_next_lesson(tmp_path):
    assert "at least 2 people" in refusal(
        "audio-expression", "fit-prior", "-o", tmp_path / "lab.json"
    )
    before = [teach_profile(f"person {n}", LearnerSettings(), n) for n in range(6)]
    assert "6 people" in output("audio-expression", "fit-prior", "-o", tmp_path / "lab.json")
    after = teach_profile("new", LearnerSettings(prior=str(tmp_path / "lab.json")), 0)
    assert after < min(before)
    unasked = make_learner(prior=tmp_path / "lab.json").best()
    assert all(BY_BEEPS[sound.bpl] == state for state, sound in unasked.items())


def test_fitting_replaces_an_earlier_prior_and_nothing_else(tmp_path):
    study = write_study_tables(tmp_path / "study", people=2)
    answers, fit = (study / "answers.csv").read_bytes(), ("audio-expression", "fit-prior", study)
    assert "not replaced" in refusal(*fit, "-o", study / "answers.csv")
    assert (study / "answers.csv").read_bytes() == answers
    fit_prior(STUDY_VOCABULARY, [goes_by_beeps()] * 3).save(tmp_path / "lab.json")
    output(*fit, "-o", tmp_path / "lab.json")
    assert Prior.load(tmp_path / "lab.json").people == 2


def test_the_shipped_prior_is_the_fit_to_the_study():
    fitted, shipped = (
        fit_prior(*read_people([str(real_data("sound_study"))])),
        Prior.load(SHIPPED),
    )
    assert np.array(shipped.chances) == pytest.approx(np.array(fitted.chances), abs=1e-3)
    assert fitted.heed == pytest.approx(shipped.heed, abs=1e-3)
    assert max(shipped.heed, key=shipped.heed.get) == "bend"
    assert "Roy et al." in shipped.credit


def test_a_prior_loads_back_equal_and_a_wrong_one_is_refused(tmp_path):
    path, prior = tmp_path / "prior.json", fit_prior(STUDY_VOCABULARY, [goes_by_beeps()] * 2)
    prior.save(path)
    assert Prior.load(path) == prior
    with pytest.raises(NonverbalError, match="another vocabulary"):
        make_learner(prior=path, vocabulary=Vocabulary(states={"a": "A", "b": "B"}))
    with pytest.raises(NonverbalError, match="cannot read ~mistyped"):
        make_learner(prior="~mistyped/prior.json")
    stored = json.loads(path.read_text())
    for damage in (
        {"chances": stored["chances"][1:]},
        {"heed": {"bpm": 1}},
        {"chances": [[0] * 27] * 4},
    ):
        path.write_text(json.dumps(stored | damage))
        with pytest.raises(NonverbalError, match=r"prior\.json"):
            make_learner(prior=path)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,111,1,up,stuck,5", r"line 2: the sound \(111, 1, 'up'\)"),
        ("1,100,1,up,lost,5", "line 2: the answer 'lost'"),
        ("1,100,1,up,stuck,50", "line 2: confidence"),
    ],
)
def test_an_answer_outside_the_vocabulary_is_refused_by_line(tmp_path, row, cause):
    (tmp_path / "answers.csv").write_text(f"participant,bpm,bpl,bend,answer,confidence\n{row}\n")
    with pytest.raises(NonverbalError, match=cause):
        read_answers(tmp_path, STUDY_VOCABULARY)


def test_answers_are_read_as_a_spreadsheet_saves_them(tmp_path):
    text = "\ufeffParticipant;BPM;BPL;Bend;Answer;Confidence\r\n"
    text += "7;100;4;Up;Stuck;7,5\r\n7;140;1;flat;None;\r\n"
    (tmp_path / "answers.csv").write_bytes(text.encode())
    assert read_answers(tmp_path, STUDY_VOCABULARY) == {
        "7": [Answer(Sound(100, 4, "up"), "stuck", 7.5), Answer(Sound(140, 1, "flat"), None)]
    }


@pytest.mark.parametrize("order", [*permutations(["Stuck", "accomplished", "progressing"], 2)])
def test_starting_sounds_are_those_that_the_population_hears_as_their_states(order):
    prior = Prior.load(SHIPPED)
    chances = dict(zip(STUDY_VOCABULARY.states, prior.chances, strict=False))
    parameters = STUDY_VOCABULARY.parameters | {"pitch": (0, 7)}
    states = Vocabulary(states=dict.fromkeys(["lost", *order], "?"), parameters=parameters).states
    for name in order:
        sound = states[name].sound
        number = STUDY_VOCABULARY.sounds.index(Sound(sound.bpm, sound.bpl, sound.bend))
        assert chances[name.lower()][number] > 0.7


def test_starting_sounds_take_the_nearest_free_level_and_yield_to_named_ones():
    states = Vocabulary(
        states={
            "stuck": "?",
            "accomplished": "?",
            "progressing": {"meaning": "?", "sound": {"bend": "up"}},
        },
        parameters={"bend": ("wobble", "up", "half-up", "half-down")},
    ).states
    assert [state.sound.bend for state in states.values()] == ["half-down", "half-up", "up"]


def test_a_person_is_left_out_of_their_own_prior():
    silent = [Answer(sound, None) for sound in STUDY_VOCABULARY.sounds]
    first, second = real_people(STUDY_VOCABULARY, [goes_by_beeps(), silent])
    assert first.population.chances[-1].min() > 0.7
    assert second.population.chances[-1].max() < 0.1


def test_simulated_listeners_follow_their_person():
    answers = goes_by_beeps()
    right = {state: Sound(140, beeps) for beeps, state in BY_BEEPS.items()}
    for seed in range(20):
        unheard = resampled(STUDY_VOCABULARY, answers[:9], seed)  # only 100 BPM
        assert unheard.hear(Sound(180, 4, "up")) == ("stuck", 7)
        assert unheard.recognition(right) == 1
        assert permuted(unheard).recognition(right) <= 1 / 3
        assert 0.1 < smoothed(STUDY_VOCABULARY, answers, seed).recognition(right) < 0.9


def test_simulate_compares_on_synthetic_listeners_and_plots(tmp_path):
    plot = tmp_path / "curves.png"
    table = output("audio-expression", "simulate", "--listeners", 3, "--plot", plot)
    assert "3 synthetic listeners" in table and table.count("ucb1-informed") == 3
    assert "%" in table.splitlines()[3] and "[" not in table  # too few people for intervals
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert "no folder, file or profile" in refusal("audio-expression", "simulate", "nowhere")


def test_simulate_pairs_each_learner_with_ucb1_on_logged_people(tmp_path):
    study = write_study_tables(tmp_path / "study", people=6)
    lines = output("audio-expression", "simulate", study, "--runs", 1, "--json").splitlines()
    rows = {(row["listeners"], row["learner"]): row for row in map(json.loads, lines)}
    assert len(rows) == 16
    ours, ucb1 = rows["smoothed", "bayes"], rows["smoothed", "ucb1-informed"]
    assert ours["question_share"] == pytest.approx(ours["questions"] / ucb1["questions"])
    assert ours["recognition_gain"] == pytest.approx(ours["recognition"] - ucb1["recognition"])
    low, high = ours["question_share_interval"]
    assert low <= ours["question_share"] <= high
