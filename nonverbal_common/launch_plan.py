"""Which nodes the launch arguments ask for. Free of `launch`, so that it is tested anywhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import user_path

ARGUMENTS = {
    "namespace": ("", "The robot's namespace."),
    "params_file": ("", "A parameter file, such as your copy of one in config/."),
    "use_sim_time": ("false", "Follow /clock."),
    "force": ("true", "Start force_to_phrase and phrase_to_force."),
    "sound": ("true", "Start sound_bandit."),
    "monitor": ("false", "Start state_monitor, which publishes robot_state."),
    "page": ("false", "Start teaching_page."),
    "console": ("false", "Start force_console, a page that can move the robot."),
    "topic": ("", "The force topic, in place of the parameter file's."),
    "model": ("", "A force model's file, in place of the shipped one."),
    "person": ("", "A person's force calibration, by name."),
    "voice": ("", "jackal, spot or a sample's file, in place of the parameter file's."),
    "profile": ("", "A listener's profile, by name."),
}
COMMON_ARGUMENTS = ("namespace", "params_file", "use_sim_time")

# Each node's switch, and the arguments that it takes as parameters.
NODES = {
    "force_to_phrase": ("force", ("topic", "model", "person")),
    "phrase_to_force": ("force", ("model", "person")),
    "sound_bandit": ("sound", ("voice", "profile")),
    "state_monitor": ("monitor", ()),
    "teaching_page": ("page", ()),
    "force_console": ("console", ()),
}


@dataclass(frozen=True)
class Planned:
    executable: str
    namespace: str
    parameter_files: list[str]
    overrides: Mapping[str, str | bool]


def plan(given: Mapping[str, str]) -> list[Planned]:
    arguments = {name: given.get(name, default) for name, (default, _) in ARGUMENTS.items()}
    return [
        plan_node(executable, arguments, as_parameters)
        for executable, (switch, as_parameters) in NODES.items()
        if _is_true(arguments, switch)
    ]


def plan_node(
    executable: str, arguments: Mapping[str, str], as_parameters: Sequence[str] = ()
) -> Planned:
    """Arguments that were left empty or false do not override the parameter file."""
    files = [user_path(arguments["params_file"])] if arguments["params_file"] else []
    if files and not files[0].is_file():  # launch_ros would only warn, and use the defaults
        raise NonverbalError(f"params_file: there is no file {files[0]}")
    values: dict[str, str | bool] = {name: arguments[name] for name in as_parameters}
    values["use_sim_time"] = _is_true(arguments, "use_sim_time")
    overrides = {name: value for name, value in values.items() if value}
    return Planned(executable, arguments["namespace"], [*map(str, files)], overrides)


def _is_true(arguments: Mapping[str, str], name: str) -> bool:
    value = arguments[name].lower()
    if value not in ("true", "false", "1", "0"):
        raise NonverbalError(f"{name} must be true or false, not {arguments[name]!r}")
    return value in ("true", "1")
