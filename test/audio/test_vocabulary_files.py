"""A lab's own states and sounds, from YAML."""

from itertools import combinations

import pytest

from audio_expression.sound import PARAMETERS, Sound
from audio_expression.vocabulary import STUDY_VOCABULARY, Vocabulary, load_vocabulary
from nonverbal_common.errors import NonverbalError
from support.data import ROOT

EXAMPLE = ROOT / "config" / "vocabularies" / "delivery.yaml"


def load(tmp_path, text):
    (tmp_path / "robot.yaml").write_text(text)
    return load_vocabulary(tmp_path / "robot.yaml")


def test_the_example_has_six_states_with_unlike_starting_sounds_among_243():
    vocabulary = load_vocabulary(EXAMPLE)
    assert (len(vocabulary.states), len(set(vocabulary.sounds))) == (6, 243)
    for one, other in combinations((state.sound for state in vocabulary.states.values()), 2):
        assert sum(getattr(one, name) != getattr(other, name) for name in PARAMETERS) >= 3


def test_a_vocabulary_survives_being_stored():
    vocabulary = load_vocabulary(EXAMPLE)
    assert Vocabulary.model_validate_json(vocabulary.model_dump_json()) == vocabulary


def test_states_alone_are_a_vocabulary(tmp_path):
    vocabulary = load(tmp_path, "states: {lost: It is lost, home: It is back}")
    assert vocabulary.sounds == STUDY_VOCABULARY.sounds
    assert vocabulary.states["lost"].meaning == "It is lost"


def test_parameters_may_have_any_number_of_levels(tmp_path):
    vocabulary = load(
        tmp_path,
        """
        parameters: {bend: [down, half-down, flat, half-up, up], bpl: [3, 6], bpm: 90}
        states:
          lost: {meaning: It is lost, sound: {bend: half-up, bpl: 6}}
          home: It is back
        """,
    )
    assert len(vocabulary.sounds) == 10
    assert vocabulary.states["lost"].sound == Sound(90, 6, "half-up")
    assert vocabulary.states["home"].sound == Sound(90, 3, "down")


def test_idle_and_estop_are_silent_unless_given_a_sound():
    cues = STUDY_VOCABULARY.announcements({}, {})
    assert (cues["idle"], cues["estop"]) == (None, None)
    cues = load_vocabulary(EXAMPLE).announcements({}, {"estop": "repeat"})
    assert (cues["idle"], cues["charging"], cues["estop"].play) == (None, None, "repeat")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "is empty"),
        ("- stuck", "dictionary"),
        ("states: {}", "at least 1"),
        ("states: {a: A}\nparameters: {}", "parameters: .* at least 1"),
        ("states: {a: }", "states.a.meaning"),
        ("states: {a: A}\nparameter: {}", "parameter: Extra"),
        ("states: {a: A}\nparameters: {speed: [1]}", "there are bpm, bpl, bend, pitch, timbre"),
        ("states: {a: A}\nparameters: {bend: [up, left]}", "one of down, .* not 'left'"),
        ("states: {a: A}\nparameters: {bpm: [100, 1000]}", "40 to 300, not 1000"),
        ("states: {a: A}\nparameters: {bpm: [100.5]}", "40 to 300, not 100.5"),
        ("states: {a: A}\nparameters: {bpl: [yes]}", "1 to 8, not True"),
        ("states: {a: A}\nparameters: {bpl: [1, 1]}", "each listed once"),
        ("states: {a: A}\nparameters: {bpl: []}", "one level or more"),
        ("states: {a: A, b: B}\nparameters: {bpl: [1]}", "2 states need as many sounds"),
        ("states: {a: {meaning: A, sound: {bpm: 99}}}", "not among those"),
        ("states: {a: {meaning: A, sound: {tempo: 100}}}", "tempo"),
        ("states: {a: {meaning: A, play: always}}", "once, repeat, or an interval"),
        ("states: {a: {meaning: A, play: .nan}}", "once, repeat, or an interval"),
        ("states: {None: A}", "none of these"),
        ("states: {Lost: A, lost: B}", "Lost and lost differ only in case"),
        ("states: {off: A}", "quotes"),
        ("states: {../a: A}", "cannot be a state's name"),
        ("states: {a: A}\nfixed: {a: silent}", "both"),
        ("states: {a: A}\nfixed: {b: loud}", "silent"),
        (f"states: {dict.fromkeys('abcdefghijklmopqrstuvw', 'A')}", "at most 20"),
        (
            f"states: {{a: A}}\nparameters: {{bpm: {[*range(40, 300)]}, bpl: {[*range(1, 9)]}}}",
            "2,080 sounds; the limit is 2,000",
        ),
    ],
)
def test_a_mistake_is_refused_with_its_cause(tmp_path, text, reason):
    with pytest.raises(NonverbalError, match=reason) as refused:
        load(tmp_path, text)
    assert "robot.yaml" in str(refused.value)
    assert len(str(refused.value).replace(str(tmp_path), "")) < 250
