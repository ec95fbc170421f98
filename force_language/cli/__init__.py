"""`force-language`: one module per subcommand."""

from nonverbal_common.cli import run

COMMANDS = (
    "describe",
    "generate",
    "check",
    "orient",
    "record",
    "calibrate",
    "train",
    "train-filter",
    "evaluate",
    "import",
)


def main() -> None:
    run("force-language", "Pushes become phrases, and phrases become forces.", __name__, COMMANDS)
