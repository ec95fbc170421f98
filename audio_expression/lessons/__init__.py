"""A learner and a person: a lesson's questions and journal, and the ways to give one aloud."""
