"""The Feedback service tells a rating that was left out from a rating of 0."""

from nonverbal_hri.srv import Feedback, StartLearning

from audio_expression.profiles import Profiles
from audio_expression.profiles.lesson import Journal
from support.sound_node import SoundNode


def test_an_omitted_rating_is_stored_as_none(ros):
    node = SoundNode(ros, output="files")
    assert node.call(StartLearning, "start_learning").success
    first = node.question()
    assert node.call(Feedback, "feedback", question_id=first.id, state="stuck").success
    second = node.question(after=first)
    assert "from 0 to 10" in node.answer(second, confidence=-1.0).message
    assert node.answer(second, confidence=0.0).success
    answers = Journal.load(Profiles().folder_of("default").journal_file).answers
    assert [answer.confidence for answer in answers] == [None, 0]
