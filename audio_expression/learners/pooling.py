"""The sounds that most of a group understood, and how well a stranger will recognise them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from audio_expression.learners.bayes import MIN_RECOGNITION
from audio_expression.learners.belief import Belief
from audio_expression.learners.features import count_answers
from audio_expression.learners.learner import Answer
from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary

Z_95 = 1.96


@dataclass(frozen=True)
class Pool:
    sounds: dict[str, Sound]
    recognition: dict[str, float]
    """To expect of a stranger: each person is scored on sounds that were chosen without them."""
    interval: tuple[float, float]
    """95%, for the mean over the states."""

    @property
    def doubts(self) -> tuple[str, ...]:
        poor = [state for state, chance in self.recognition.items() if chance < MIN_RECOGNITION]
        return tuple(f"Many people do not recognise the sound for '{state}'." for state in poor)


def pool(vocabulary: Vocabulary, people: Sequence[Sequence[Answer]]) -> Pool:
    """From the answers of each of two people or more.

    A lesson goes on asking the sounds that its listener understands, so counting answers would
    flatter those. Here everyone has a say on every sound, through the learner's model of them.
    """
    tables = np.array([_recognition(vocabulary, answers) for answers in people])
    total = tables.sum(axis=0)
    scores = []
    for answers, table in zip(people, tables, strict=True):
        # A stranger hears a sound once, so a first answer is the test, where there is one.
        first = count_answers(vocabulary, {a.sound: a for a in reversed(answers)}.values())
        chosen = linear_sum_assignment(total - table, maximize=True)
        scores.append(np.where(first.any(axis=0), first[:-1], table)[chosen])
    _, numbers = linear_sum_assignment(total, maximize=True)
    return Pool(
        dict(zip(vocabulary.states, (vocabulary.sounds[n] for n in numbers), strict=True)),
        dict(zip(vocabulary.states, np.mean(scores, axis=0).tolist(), strict=True)),
        _wilson_interval(float(np.mean(scores)), len(people)),
    )


def _recognition(vocabulary: Vocabulary, answers: Sequence[Answer]) -> np.ndarray:
    """(states, sounds). It takes no population prior, which may have been fitted to this person."""
    belief = Belief(vocabulary)
    for answer in answers:
        belief.update(answer)
    return belief.recognition()[0]


def _wilson_interval(share: float, people: int) -> tuple[float, float]:
    """A person counts as one trial, since their answers for different states go together."""
    extra = Z_95**2 / people
    half_width = np.sqrt(extra * share * (1 - share) + extra**2 / 4)
    low, high = (share + extra / 2 + np.array([-half_width, half_width])) / (1 + extra)
    return float(low), float(high)
