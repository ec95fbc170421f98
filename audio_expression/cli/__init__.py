"""`audio-expression`: one module per subcommand."""

from nonverbal_common.cli import run

COMMANDS = (
    "render",
    "play",
    "devices",
    "audibility",
    "teach",
    "profiles",
    "states",
    "simulate",
    "fit-prior",
    "pool",
    "study",
    "export",
    "analyze",
)


def main() -> None:
    run("audio-expression", "Sounds for a robot's states, learned per person.", __name__, COMMANDS)
