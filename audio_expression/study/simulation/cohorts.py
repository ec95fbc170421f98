"""Who is simulated: real people by their answers, or invented ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from audio_expression.learners import Answer, Learner, make_learner
from audio_expression.learners.bayes import Bayes
from audio_expression.learners.fitting import fit_prior
from audio_expression.learners.kinds import Expectation
from audio_expression.learners.prior import expectation_for
from audio_expression.study.simulation.listeners import Listener, synthetic_listener
from audio_expression.study.simulation.people import noisy, permuted, resampled, smoothed
from audio_expression.vocabulary import Vocabulary

Draw = Callable[[int], Listener]


@dataclass(frozen=True)
class Person:
    vocabulary: Vocabulary
    listeners: Mapping[str, Draw]
    """Each way to simulate them, from a seed."""
    expected: Expectation | None
    """A prior that has not seen them."""

    def learner(self, name: str, seed: int, ucb1_rule: str = "paper") -> Learner:
        if name == "bayes":
            return Bayes(self.vocabulary, seed, self.expected)
        return make_learner(name, seed=seed, vocabulary=self.vocabulary, ucb1_rule=ucb1_rule)


def real_people(vocabulary: Vocabulary, people: Sequence[Sequence[Answer]]) -> list[Person]:
    """Each with a prior fitted to all of the others."""
    cohort = []
    for number, answers in enumerate(people):
        prior = fit_prior(vocabulary, [*people[:number], *people[number + 1 :]])
        plain = partial(resampled, vocabulary, answers)
        listeners = {"resampled": plain, "smoothed": partial(smoothed, vocabulary, answers)}
        cohort.append(
            Person(vocabulary, listeners | _variants(plain), prior.expectation(vocabulary))
        )
    return cohort


def synthetic_people(vocabulary: Vocabulary, count: int) -> list[Person]:
    """Every seed gives another listener."""
    plain = partial(synthetic_listener, vocabulary)
    expected = expectation_for(vocabulary, "")
    return [Person(vocabulary, {"synthetic": plain} | _variants(plain), expected)] * count


def _variants(plain: Draw) -> dict[str, Draw]:
    return {
        "permuted": lambda seed: permuted(plain(seed)),
        "noisy": lambda seed: noisy(plain(seed)),
    }
