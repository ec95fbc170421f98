"""Writes docs/parameters.md from the settings. Run it with `tools/isolated python`."""

import json
from pathlib import Path
from typing import get_args, get_origin

from audio_expression.page.settings import TeachingPageSettings
from audio_expression.ros.sound_settings import SoundBanditSettings
from audio_expression.states.settings import MonitorSettings
from force_language.motion.guidance import GuideSettings
from force_language.motion.watchdog import WatchdogSettings
from force_language.page.settings import ConsoleSettings
from force_language.recordings.settings import ReplaySettings
from force_language.ros.settings import ForceToPhraseSettings, PhraseToForceSettings
from force_language.simulation.settings import SimulatedRobotSettings
from nonverbal_common.launch_plan import ARGUMENTS
from nonverbal_common.settings import Settings

PAGE = Path(__file__).parents[1] / "docs" / "parameters.md"
NODES: dict[str, type[Settings]] = {
    "force_to_phrase": ForceToPhraseSettings,
    "phrase_to_force": PhraseToForceSettings,
    "wrench_watchdog": WatchdogSettings,
    "guide": GuideSettings,
    "force_console": ConsoleSettings,
    "simulated_robot": SimulatedRobotSettings,
    "replay_recording": ReplaySettings,
    "sound_bandit": SoundBanditSettings,
    "state_monitor": MonitorSettings,
    "teaching_page": TeachingPageSettings,
}
INTRODUCTION = """\
# Launch arguments and parameters

`tools/reference.py` writes this page from the settings' definitions.

A *live* parameter can be changed with `ros2 param set` while its node runs; the others are read at
the start. A value out of range is refused with the reason. Commands take the same settings as flags
(`stuck_after` is `--stuck-after`); `--help` lists them.
"""


def table(title: str, header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def parameter_rows(settings: type[Settings]) -> list[list[str]]:
    rows = []
    for name, spec in sorted(settings.specs().items()):
        field = settings.model_fields[name]
        choices = () if get_origin(field.annotation) is tuple else get_args(field.annotation)
        meaning = spec.help + (f" One of {', '.join(map(str, choices))}." if choices else "")
        rows.append([f"`{name}`", f"`{json.dumps(field.default)}`", "yes" * spec.live, meaning])
    return rows


def page() -> str:
    arguments = [[f"`{name}`", default, text] for name, (default, text) in ARGUMENTS.items()]
    header = ["parameter", "default", "live", "meaning"]
    tables = [table(node, header, parameter_rows(settings)) for node, settings in NODES.items()]
    launch = table("Launch arguments", ["argument", "default", "meaning"], arguments)
    return "\n".join([INTRODUCTION, launch, *tables])


if __name__ == "__main__":
    PAGE.write_text(page())
