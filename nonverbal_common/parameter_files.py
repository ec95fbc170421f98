"""A node's settings from a ROS parameter file, for a command that must agree with the node."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import RootModel

from nonverbal_common.documents import load_yaml
from nonverbal_common.errors import NonverbalError
from nonverbal_common.settings import S


def with_parameters(settings: S, path: Path | None, node: str) -> S:
    """The file's parameters for `node`, under those settings that were given.

    Parameters that are no setting of the command's are the node's alone, and are passed over.
    """
    if path is None:
        return settings
    sections = list(_sections(load_yaml(RootModel[dict[str, Any]], path).root))
    general = [values for name, values in sections if name.endswith("*")]
    own = [(name, values) for name, values in sections if name.endswith(f"/{node}")]
    own.sort(key=lambda section: "*" not in section[0])
    if not general and not own:
        raise NonverbalError(f"{path} has no ros__parameters for {node}")
    if len(named := [name for name, _ in own if "*" not in name]) > 1:
        raise NonverbalError(f"{path} is for several nodes, so it is ambiguous: {', '.join(named)}")
    found: dict[str, Any] = {}
    for values in general + [values for _, values in own]:
        found |= {name: value for name, value in values.items() if name in settings.specs()}
    try:
        return type(settings)(**(found | settings.model_dump(exclude_unset=True)))
    except NonverbalError as error:
        raise NonverbalError(f"{path}: {error}") from None


def _sections(tree: dict[str, Any], name: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Each node's name or pattern, with its parameters. Namespaces may be nested keys."""
    for key, child in tree.items():
        if key == "ros__parameters" and isinstance(child, dict):
            yield name, child
        elif isinstance(child, dict):
            yield from _sections(child, f"{name}/{str(key).strip('/')}")
