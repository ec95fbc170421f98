"""`audio-expression teach`"""

from contextlib import closing
from typing import Annotated

import typer

from audio_expression.learners import LearnerSettings
from audio_expression.page.settings import LessonPageSettings
from audio_expression.playback.settings import PlaybackSettings
from audio_expression.profiles import Profiles
from audio_expression.vocabulary import load_vocabulary
from nonverbal_common.storage import data_folder


def command(
    learner: LearnerSettings,
    playback: PlaybackSettings,
    page_settings: LessonPageSettings,
    name: Annotated[
        str, typer.Argument(help="The profile to store.  [default: the current one]")
    ] = "",
    vocabulary: Annotated[
        str, typer.Option(metavar="FILE", help="The states and sounds.  [default: the study's]")
    ] = "",
    page: Annotated[
        bool, typer.Option("--page", help="Teach in a browser, which also plays the sounds.")
    ] = False,
    refine: Annotated[
        bool, typer.Option("--refine", help="Build on the profile's earlier answers.")
    ] = False,
    restart: Annotated[
        bool, typer.Option("--restart", help="Discard an unfinished lesson, and begin again.")
    ] = False,
) -> None:
    """Teach the robot which sounds you understand. An unfinished lesson is resumed."""
    profiles, states = Profiles(), load_vocabulary(vocabulary)
    profile = profiles.resolve(name or profiles.current())
    if page:
        from audio_expression.page.app import page_server
        from audio_expression.page.labels import teaching_labels
        from audio_expression.page.local import LocalBackend
        from audio_expression.page.places import Places
        from audio_expression.page.screens import Clip
        from audio_expression.page.teaching import Teaching
        from audio_expression.synthesis import load_voice

        backend = LocalBackend(profiles, profile, states, learner, load_voice(playback.voice))
        places = Places(data_folder("page") / "local", served_for=profile if name else "")
        flow = Teaching(backend, places, teaching_labels(page_settings.labels))
        server = page_server(flow, page_settings, [Clip(states.sounds[0], backend.voice)])
        if refine or restart:
            backend.start(profile, refine=refine, restart=restart)
        server.run_as_command()
        return

    from audio_expression.playback.player import open_speaker
    from audio_expression.profiles.terminal import teach_in_terminal, wants_new_lesson

    with open_speaker(playback) as player:
        summary = profiles.summary(profile, states)
        replaces = summary.taught and not (refine or restart or summary.unfinished)
        asks = replaces and not summary.problem  # with a problem, no lesson can begin
        if asks and not wants_new_lesson(summary, profiles.sounds(profile, states), player):
            return
        lesson = profiles.teach(profile, states, learner, refine=refine, restart=restart)
        with closing(lesson):
            teach_in_terminal(lesson, player, profile)
