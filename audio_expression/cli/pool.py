"""`audio-expression pool`"""

from datetime import datetime, timezone
from statistics import mean
from typing import Annotated

import typer

from audio_expression.cli.fit_prior import Sources, VocabularyFile
from nonverbal_common.errors import NonverbalError


def command(
    sources: Sources = None,
    name: Annotated[str, typer.Option(help="The profile to store.")] = "everyone",
    vocabulary: VocabularyFile = "",
) -> None:
    """Make a profile for passers-by, of the sounds that most of your listeners understood."""
    from audio_expression.learners.pooling import pool
    from audio_expression.profiles import Profile, Profiles
    from audio_expression.profiles.profile import POOLED
    from audio_expression.study.listener_logs import read_people

    profiles = Profiles()
    if profiles.unfinished(name) or (name in profiles and profiles.load(name).learner != POOLED):
        raise NonverbalError(f"{name!r} is a listener's own profile: give another --name")
    known, people = read_people(sources or [], vocabulary)
    pooled = pool(known, people)
    profile = Profile(
        sounds=pooled.sounds,
        certainty=pooled.recognition,
        doubts=pooled.doubts,
        learner=POOLED,
        taught=datetime.now(timezone.utc).replace(microsecond=0),
        vocabulary=known,
        answers=(),
    )
    profiles.add(name, profile)

    print(f"Pooled {sum(map(len, people))} answers of {len(people)} people into {name!r}.")
    for state, sound in pooled.sounds.items():
        print(f"  {state}: {sound} ({pooled.recognition[state]:.0%})")
    low, high = pooled.interval
    print(
        f"Expect a stranger to recognise {mean(pooled.recognition.values()):.0%} of them (95%"
        f" interval {low:.0%} to {high:.0%}). Each person was scored on the others' choice.",
        *pooled.doubts,
        "Play them with `audio-expression profiles use`, or sound_bandit's `profile` parameter.",
        sep="\n",
    )
