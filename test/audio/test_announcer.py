"""What plays when, on a clock that the test sets."""

import pytest

from audio_expression.playback.announcer import PAUSE_SECONDS, Announcer
from audio_expression.playback.player import RETRY_SECONDS, TRIES, Playing
from audio_expression.sound import Sound
from audio_expression.vocabulary import STUDY_VOCABULARY

STEP = 0.125


class Timeline:
    """An announcer whose player writes down what begins, and what is heard to its end."""

    def __init__(self, **plays):
        self.now, self.begun, self.whole = 0.0, [], []
        self._playing = self._began = None
        self.announcer = Announcer(self, lambda: self.now)
        self.announcer.use(STUDY_VOCABULARY.announcements({}, plays))

    def prepare(self, sounds):
        pass

    def play(self, sound, play="once", name="question", *, due=0.0):
        self.stop(self._playing)
        self._playing = Playing(sound, play, name, due=due)
        return self._playing

    def stop(self, playing):
        if playing and playing is self._playing:
            playing.end()
            self._began = None

    def run(self, seconds):
        for _ in range(round(seconds / STEP)):
            playing = self._playing
            if self._began is not None and self.now - self._began >= playing.sound.seconds:
                self.whole.append(playing.name)
                playing.played(self._began, self.now)
                self._began = None
            if playing and self._began is None and playing.due <= self.now:
                self._began = self.now
                self.begun.append((playing.name, self.now))
            self.announcer.tick()
            self.now += STEP


def test_a_state_repeats_at_its_interval_however_often_it_is_published():
    line = Timeline()
    for _ in range(25):
        line.announcer.hear("stuck")
        line.run(1)
    assert line.begun == [("stuck", 0), ("stuck", 10), ("stuck", 20)]


def test_a_state_that_plays_once_does_not_play_again_after_a_mute():
    line = Timeline()
    line.announcer.hear("accomplished")
    line.run(5)
    for muted in (True, False):
        line.announcer.hold(muted=muted, teaching=False)
        line.run(5)
    for silent in ("idle", "estop", "dancing"):
        line.announcer.hear(silent)
        line.run(5)
    assert line.begun == [("accomplished", 0)]


@pytest.mark.parametrize("state", ["stuck", "accomplished"])
def test_a_state_is_heard_whole_once_though_its_publisher_leaves_at_once(state):
    line = Timeline()
    line.announcer.hear(state)
    line.run(0.5)
    line.announcer.hear("")
    line.run(25)
    assert (line.begun, line.whole) == ([(state, 0)], [state])


@pytest.mark.parametrize("seconds", [5, 10.5])
def test_a_state_that_has_been_heard_ends_with_its_publisher(seconds):
    line = Timeline()
    line.announcer.hear("stuck")
    line.run(seconds)
    line.announcer.hear("")
    line.run(25)
    assert line.whole == ["stuck"]


def test_a_cue_leaves_a_states_interval_alone():
    line = Timeline()
    line.announcer.hear("progressing")
    line.run(10)
    line.announcer.cue("understood")
    line.run(25)
    assert line.begun == [("progressing", 0), ("cue_understood", 10), ("progressing", 30)]


@pytest.mark.parametrize("cue_first", [True, False])
def test_a_cue_and_a_state_that_come_together_are_both_heard_whole(cue_first):
    line = Timeline()
    calls = [lambda: line.announcer.cue("stopped"), lambda: line.announcer.hear("accomplished")]
    for call in calls if cue_first else reversed(calls):
        call()
        line.run(STEP)
    line.run(10)
    assert line.whole == ["cue_stopped", "accomplished"]


def test_a_sound_shown_to_a_person_is_followed_by_a_pause():
    line = Timeline(stuck="repeat")
    line.announcer.hear("stuck")
    line.announcer.show("accomplished")
    line.run(6)
    shown = STUDY_VOCABULARY.states["accomplished"].sound.seconds
    assert line.begun[1] == ("stuck", pytest.approx(shown + PAUSE_SECONDS, abs=2 * STEP))


def test_a_sound_with_a_gap_plays_again_and_is_given_up_in_the_end():
    playing = Playing(Sound(), "once", "question")
    for attempt in range(1, TRIES):
        playing.played(began=10 * attempt, now=10 * attempt + 3, dropout="a gap")
        assert (playing.due, playing.over.is_set()) == (10 * attempt + 3 + RETRY_SECONDS, False)
    playing.played(began=50, now=53, dropout="a gap")
    assert (playing.failure, playing.over.is_set()) == ("a gap", True)


@pytest.mark.parametrize(("play", "given_up"), [("once", True), ("repeat", False), (10.0, False)])
def test_only_a_sound_that_plays_once_is_given_up_without_an_output(play, given_up):
    playing = Playing(Sound(), play, "stuck")
    for _ in range(TRIES):
        assert not playing.over.is_set()
        playing.lost_output("no device")
    assert playing.over.is_set() == given_up
