"""A robot sounds its state, and learns which sounds a listener understands."""

from audio_expression.learners import LEARNERS, Answer, Learner, make_learner
from audio_expression.sound import Sound
from audio_expression.vocabulary import STUDY_VOCABULARY, Vocabulary

__all__ = [
    "LEARNERS",
    "STUDY_VOCABULARY",
    "Answer",
    "Learner",
    "Sound",
    "Vocabulary",
    "make_learner",
]
