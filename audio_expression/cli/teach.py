"""`audio-expression teach`"""

from contextlib import closing
from typing import Annotated

import typer

from audio_expression.learners import LearnerSettings
from audio_expression.playback.settings import PlaybackSettings
from audio_expression.profiles import Profiles
from audio_expression.vocabulary import load_vocabulary
from nonverbal_common.storage import checked_name
from nonverbal_common.web.settings import PageSettings


def command(
    learner: LearnerSettings,
    playback: PlaybackSettings,
    address: PageSettings,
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
    name = checked_name(name or profiles.current())
    if page:
        from audio_expression.page.app import page_server
        from audio_expression.page.local import LocalPupil
        from audio_expression.page.teaching import Teaching
        from audio_expression.synthesis import load_voice

        pupil = LocalPupil(profiles, name, states, learner)
        server = page_server(Teaching(pupil, load_voice(playback.voice)), address)
        if refine or restart or profiles.unfinished(name):
            pupil.start(name, refine=refine, restart=restart)
        server.run_as_command()
    else:
        from audio_expression.playback.player import open_speaker
        from audio_expression.profiles.terminal import teach_in_terminal

        with (
            open_speaker(playback) as player,
            closing(
                profiles.teach(name, states, learner, refine=refine, restart=restart)
            ) as lesson,
        ):
            teach_in_terminal(lesson, player, name)
