"""Learners: each asks about sounds until it knows which one a listener hears as each state."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

from audio_expression.learners.learner import Answer, Learner
from audio_expression.vocabulary import STUDY_VOCABULARY, Vocabulary
from nonverbal_common.settings import Settings, setting

__all__ = ["LEARNERS", "Answer", "Learner", "LearnerName", "LearnerSettings", "make_learner"]

LearnerName = Literal["bayes", "bayes-uninformed", "ucb1-informed", "ucb1-uninformed"]
LEARNERS: tuple[str, ...] = get_args(LearnerName)


class LearnerSettings(Settings):
    learner: LearnerName = setting("bayes", "How the sounds are learned.")
    prior: str = setting("", "A file from `fit-prior`, for `bayes`. Empty for the shipped one.")
    ucb1_rule: Literal["paper", "study"] = setting(
        "paper", "When UCB1 retires a state: as the paper says, or as its study ran."
    )
    max_questions: int = setting(
        0, "The most questions in a lesson. 0 leaves it to the learner.", within=(0, 10_000)
    )

    def make(self, *, seed: int, vocabulary: Vocabulary, earlier: Iterable[Answer] = ()) -> Learner:
        # Imported here, so that a command's --help does not wait for NumPy.
        from audio_expression.learners.bayes import Bayes
        from audio_expression.learners.belief import Belief
        from audio_expression.learners.prior import population_for
        from audio_expression.learners.ucb1 import Ucb1

        informed = not self.learner.endswith("uninformed")
        if self.learner.startswith("bayes"):
            population = population_for(vocabulary, self.prior) if informed else None
            belief = Belief(vocabulary, population, informed=informed)
            return Bayes(vocabulary, seed, belief, earlier, self.max_questions)
        study_rule = self.ucb1_rule == "study"
        return Ucb1(
            vocabulary, seed, earlier, self.max_questions, informed=informed, study_rule=study_rule
        )


def make_learner(
    name: str = "bayes",
    *,
    seed: int = 0,
    vocabulary: Vocabulary = STUDY_VOCABULARY,
    prior: Path | str = "",
    ucb1_rule: str = "paper",
    earlier: Iterable[Answer] = (),
    max_questions: int = 0,
) -> Learner:
    """A fresh learner. The listener's `earlier` answers count, and it asks some more."""
    settings = LearnerSettings(
        learner=name, prior=str(prior), ucb1_rule=ucb1_rule, max_questions=max_questions
    )
    return settings.make(seed=seed, vocabulary=vocabulary, earlier=earlier)
