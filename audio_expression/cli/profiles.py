"""`audio-expression profiles`"""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from audio_expression.profiles import Profile, Profiles
from nonverbal_common.errors import NonverbalError

command = typer.Typer(
    help="List, switch, copy and delete listener profiles.", rich_markup_mode=None
)
Name = Annotated[str, typer.Argument(help="The profile.")]
Revision = Annotated[int | None, typer.Option(help="An earlier revision.")]


def _print(table: Table) -> None:
    Console(markup=False, emoji=False, highlight=False).print(table)


def _when(profile: Profile) -> str:
    return f"{profile.taught.astimezone():%Y-%m-%d %H:%M}"


@command.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if not context.invoked_subcommand:
        list_()


@command.command("list")
def list_() -> None:
    """List the profiles. A star marks the one that the next start uses."""
    profiles = Profiles()
    if not profiles.names():
        print("There are no profiles yet. `audio-expression teach` makes one.")
        return
    table = Table("", "profile", "taught", "answers", "learner", "revision", box=None)
    for name in profiles.names():
        star = "*" if name == profiles.current() else ""
        try:
            profile = profiles.load(name)
            facts = [_when(profile), str(len(profile.answers)), profile.learner]
        except NonverbalError:
            facts = ["unreadable", "", ""]
        table.add_row(star, name, *facts, str(profiles.revisions(name)[-1]))
    _print(table)


@command.command()
def show(
    name: Annotated[str, typer.Argument(help="The profile.  [default: the current one]")] = "",
    revision: Revision = None,
) -> None:
    """Show a profile's sounds."""
    profiles = Profiles()
    name = profiles.resolve(name or profiles.current())
    profile = profiles.load(name, revision)
    revisions = profiles.revisions(name)
    origin = f"{profile.learner} {_when(profile)}"  # a pooled profile has no answers
    if profile.answers:
        origin = f"taught {_when(profile)} with {len(profile.answers)} answers to {profile.learner}"
    print(f"{name}, revision {revision or revisions[-1]} of {revisions[-1]}: {origin}")
    table = Table("state", "sound", "expected recognition", box=None)
    for state, sound in profile.sounds.items():
        certainty = (profile.certainty or {}).get(state)
        expected = "not estimated" if certainty is None else f"{certainty:.0%}"
        table.add_row(
            state, str(sound), "not learned" if state in profile.not_learned else expected
        )
    _print(table)
    for doubt in profile.doubts:
        print(doubt)


@command.command()
def use(name: Name) -> None:
    """Make a profile the one that the next start uses."""
    Profiles().use(name)


@command.command("export")
def export_(name: Name, file: Path, revision: Revision = None) -> None:
    """Write a profile to one file, to take to another robot."""
    profiles = Profiles()
    Profile.check_output(file, *profiles.folder.glob("*/*.json"))
    profiles.load(name, revision).save(file)


@command.command("import")
def import_(
    file: Path,
    name: Annotated[str, typer.Argument(help="Its name here.  [default: the file's]")] = "",
) -> None:
    """Add an exported profile. Under a name in use, it becomes the newest revision."""
    profiles = Profiles()
    name = profiles.resolve(name or file.stem)
    profiles.add(name, Profile.load(file))
    print(f"Stored as {name}, revision {profiles.revisions(name)[-1]}.")


@command.command()
def restore(name: Name, revision: Revision = None) -> None:
    """Go back to the revision before the last, or to any other. The later ones are kept."""
    profiles = Profiles()
    if revision is None and len(revisions := profiles.revisions(name)) > 1:
        revision = revisions[-2]
    profile = profiles.load(name, revision)
    if revision is None:
        raise NonverbalError(f"{name!r} has no earlier revision")
    profiles.add(name, profile)
    print(f"{name} has the sounds of revision {revision} again.")


@command.command()
def delete(name: Name) -> None:
    """Delete a profile for good, with all of its revisions and answers."""
    Profiles().delete(name)
