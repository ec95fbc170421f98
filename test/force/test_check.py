import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from force_language.simulation.streams import simulate_stream
from force_language.testing import assert_phrases
from force_language.vocabulary import Phrase
from nonverbal_common.errors import NonverbalError
from nonverbal_common.expectations import Event, check_events
from support.bags import wrench_messages, write_bag
from support.commands import output, run

PUSHES = [Event(1, 2, "softly up", "any up"), Event(5, 6, "left", "any left")]
EXPECTED = """\
format: expected phrases
version: 1
tolerance: 0.25
expected:
- {start: 1.2, end: 2.0, label: any up}
- {start: 5.0, label: Left}
"""


@pytest.fixture
def bag(tmp_path):
    stream = simulate_stream([Phrase("", "forward"), Phrase("", "up")], seed=1)
    return write_bag(tmp_path / "run", wrench_messages(stream.samples))


@pytest.fixture
def expect(tmp_path):
    (tmp_path / "expected.yaml").write_text(EXPECTED)
    return tmp_path / "expected.yaml"


def test_check_passes_on_what_update_wrote_and_prints_what_differs(bag, tmp_path):
    command = ("force-language", "check", bag, "--expect", tmp_path / "run.yaml")
    assert "wrote 2 phrases" in output(*command, "--update")
    assert "2 phrases, as expected" in output(*command)
    done = run(*command, "--sign", -1)
    assert done.returncode == 1
    assert "forward' from" in done.stdout
    assert "backward' from" in done.stdout


def test_the_pytest_helper_writes_passes_and_fails(bag, tmp_path, monkeypatch):
    path = tmp_path / "run.yaml"
    with pytest.raises(NonverbalError, match="--update"):
        assert_phrases(bag, path)
    monkeypatch.setenv("UPDATE_PHRASES", "1")
    assert_phrases(bag, path)
    monkeypatch.delenv("UPDATE_PHRASES")
    assert_phrases(str(bag), str(path))
    with pytest.raises(AssertionError, match=r"expected '.*up' .*found '.*down'"):
        assert_phrases(bag, path, sign=-1)


@pytest.mark.parametrize(
    ("events", "differences"),
    [
        (PUSHES, []),
        (PUSHES[1:], ["expected 'any up' from 1.20 to 2.00 s, found nothing"]),
        (PUSHES[:1], ["expected 'Left' at 5.00 s, found nothing"]),
        (
            [PUSHES[0], Event(3, 4, "up"), PUSHES[1]],
            ["expected nothing, found 'up' from 3.00 to 4.00 s"],
        ),
        (
            [Event(1, 2.3, "up", "any up"), Event(5, 6, "left up", "any left up")],
            [
                "expected 'any up' from 1.20 to 2.00 s, found 'up' from 1.00 to 2.30 s",
                "expected 'Left' at 5.00 s, found 'left up' from 5.00 to 6.00 s",
            ],
        ),
    ],
)
def test_each_missing_extra_or_changed_phrase_is_one_difference(expect, events, differences):
    report = check_events(events, expect, "phrases")
    assert (report.differences, report.passed) == (differences, not differences)
    assert expect.read_text() == EXPECTED


def test_a_given_tolerance_replaces_the_files(expect):
    assert not check_events(PUSHES, expect, "phrases", tolerance=0.1).passed


def test_an_update_keeps_the_entries_that_still_hold(expect):
    check_events([*PUSHES, Event(9, 10, "up")], expect, "phrases", update=True)
    assert expect.read_text() == EXPECTED + "- {start: 9.0, end: 10.0, label: up}\n"


def test_an_update_fills_an_empty_file(expect):
    expect.write_text("")
    with pytest.raises(NonverbalError, match="is empty: write it with --update"):
        check_events(PUSHES, expect, "phrases")
    assert check_events(PUSHES, expect, "phrases", update=True).differences == []
    assert check_events(PUSHES, expect, "phrases").passed


def test_an_update_that_fails_or_aims_at_another_file_changes_nothing(expect):
    def damaged():
        yield PUSHES[0]
        raise NonverbalError("cut short")

    with pytest.raises(NonverbalError, match="cut short"):
        check_events(damaged(), expect, "phrases", update=True)
    with pytest.raises(NonverbalError, match="not expected states"):
        check_events([], expect, "states", update=True)
    assert expect.read_text() == EXPECTED
    expect.write_text(yaml.safe_dump(yaml.safe_load(EXPECTED) | {"version": 2}))
    with pytest.raises(NonverbalError, match="version"):
        check_events([], expect, "phrases", update=True)


@given(st.lists(st.tuples(st.floats(0.02, 3), st.sampled_from(["up", "no", "1.5", "é: #"]))))
def test_any_events_pass_against_their_own_update_with_no_tolerance(tmp_path_factory, steps):
    path, time, events = tmp_path_factory.mktemp("check") / "run.yaml", 0.0, []
    for seconds, label in steps:
        events.append(Event(time, time := time + seconds, label))
    check_events(events, path, "phrases", update=True, tolerance=0)
    assert check_events(events, path, "phrases").passed
