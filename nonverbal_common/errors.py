"""The one error that users are meant to see."""

from collections.abc import Sequence

from pydantic import ValidationError


class NonverbalError(ValueError):
    """A refusal. Its message names the cause and, where there is one, the way out."""


def explain(error: ValidationError) -> str:
    """Pydantic's findings on one line: where, what is wrong, and the value given."""
    findings = []
    for finding in error.errors()[:5]:
        place = ".".join(map(str, finding["loc"]))
        text = finding["msg"].removeprefix("Value error, ")
        if finding["type"] == "model_type":  # pydantic's text names a class of ours
            text = "Input should be a dictionary of names and values"
        if place and isinstance(finding["input"], str | int | float):
            text += f", not {finding['input']!r:.60}"
        findings.append(f"{place}: {text}" if place else text)
    return "; ".join(findings)


def listed(names: Sequence[str], most: int = 20) -> str:
    """Choices for a message, which stays short however many there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
