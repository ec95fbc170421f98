"""What a table's headings say its columns hold."""

import re
from itertools import chain

from force_language.recordings.times import keep_rising
from nonverbal_common.tables.columns import Heading
from nonverbal_common.tables.layout import Layout
from nonverbal_common.tables.units import factor, plain

# `Fx`, `Force X`, `x_force`, `force[0]`, `field.wrench.force.x`, `/hand_force/vector/x`
COMPONENT = (
    r"(?P<before>.*?)(?:(?:{word}s?|{start}(?:{letter}))[\W_]{{0,2}}(?:vector\W|in )?"
    r"(?P<axis>[xyz])|{start}(?P<leading>[xyz])[\W_]?{word}"
    r"|{word}s?[\W_]{{0,2}}(?P<index>[012])\]?){end}(?P<after>.*)"
)
# Of a word: in `tcpFxRaw` a capital starts one.
EDGES = {
    "start": r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))",
    "end": r"(?:(?![a-z]|(?<=\d)\d)|(?-i:(?=[A-Z][a-z])))",
}
# Or `ft_x`, `wrench_0`, `F_ext_x`, and Franka's `O_F_ext_hat_K[0]`.
FORCE_WORD = r"(?:force|wrench|(?<![a-z])f_?ext(?:_hat_k)?)"
FORCE_LETTER = r"f|ft(?=[\W_][xyz]$)|(?<=^field\.)vector"
FORCE = re.compile(COMPONENT.format(word=FORCE_WORD, letter=FORCE_LETTER, **EDGES), re.IGNORECASE)
TORQUE = re.compile(
    COMPONENT.format(word="(?:torque|moment)", letter="t|m|tau", **EDGES), re.IGNORECASE
)
COMMANDED = re.compile(
    r"target|desired|command|setpoint|(?<![a-z])(des|cmd|ref)(?![a-z])", re.IGNORECASE
)
CLOCK = "(elapsed|rel|relative|ros|sim|wall|unix|utc|date|epoch)?"
TIME = re.compile(rf"{CLOCK}(t|ts|times?|timestamps?){CLOCK}|elapsed")
PERHAPS_TIME = re.compile("time|stamp|elapsed|millis|micros")
STAMP = re.compile(r"(.*header)?stamp|[nu]?secs?|nanosec|(nano)?seconds")
WHOLE = re.compile(r"\d{1,10}([.,]0+)?")


def is_force_or_time(heading: Heading) -> bool:
    return bool(FORCE.fullmatch(heading.name) or TIME.fullmatch(plain(heading.name)))


def measured_wrenches(layout: Layout) -> list[list[int]]:
    """The places of each force's x, y and z, and after them those of its torque, if any."""
    torques = _vectors(layout, TORQUE)
    return [
        force + torques.get(key, [])
        for key, force in _vectors(layout, FORCE).items()
        if topic_of(layout.headings[force[0]]) or not COMMANDED.search(" ".join(key))
    ]


def topic_of(heading: Heading) -> str:
    """PlotJuggler puts it before each field."""
    match = re.fullmatch(r"(.*/.+)[/.](?:force|vector)[/.][xyz]", heading.name)
    return match[1] if match else ""


def message_header(layout: Layout, force: list[int]) -> tuple[int | None, list[int], int | None]:
    """The places of the time, the stamp and the frame. Those of other topics do not count."""
    topic = topic_of(layout.headings[force[0]])
    own = (f"{topic}/header", f"{topic.removesuffix('/wrench')}/header")
    names = {
        at: plain(heading.name)
        for at, heading in enumerate(layout.headings)
        if at not in force and ("/" not in heading.name or heading.name.startswith(own))
    }
    stamps = [at for at, name in names.items() if STAMP.fullmatch(name)]
    times = [at for at, name in names.items() if TIME.fullmatch(name)]
    times.sort(key=lambda at: names[at] in ("t", "ts"))  # `T` may be a temperature
    parts = _time_in_parts(layout, stamps + times)
    # A name such as `cycle_time` or `Zeit (s)` is a time's only if its values behave like one.
    others = [
        at
        for at, name in names.items()
        if PERHAPS_TIME.search(name) or factor(layout.headings[at].unit, "s")
    ]
    if parts or (stamps and keep_rising(layout.first_cells(stamps[0]))):
        others = []
    rising = (at for at in times + others if keep_rising(layout.first_cells(at)))
    time = next((at for at in chain(rising, times) if at not in parts + stamps), None)
    frame = next((at for at, name in names.items() if name.endswith("frameid")), None)
    return time, parts or stamps[:1], frame


def seconds_named(heading: Heading) -> float | None:
    """The unit of `time (ms)` or of `nanosec`, in seconds."""
    return factor(heading.unit or heading.name, "s")


def _vectors(layout: Layout, component: re.Pattern[str]) -> dict[tuple[str, str], list[int]]:
    """Each x, y and z that belong together, by the text before and after the component's name."""
    found: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for at, heading in enumerate(layout.headings):
        if match := component.fullmatch(heading.name):
            axis = "xyz012".index((match["axis"] or match["leading"] or match["index"]).lower()) % 3
            found.setdefault((match["before"], match["after"]), []).append((axis, at))
    return {
        key: [at for _, at in sorted(axes)]
        for key, axes in found.items()
        if sorted(axis for axis, _ in axes) == [0, 1, 2]
    }


def _time_in_parts(layout: Layout, timed: list[int]) -> list[int]:
    """A column of whole seconds and one of nanoseconds or microseconds, if there are both."""
    wholes = {
        seconds_named(layout.headings[at]): at
        for at in timed
        if all(WHOLE.fullmatch(cell) for cell in layout.first_cells(at) if cell)
    }
    fraction = wholes.get(1e-9, wholes.get(1e-6))
    return [wholes[1.0], fraction] if 1.0 in wholes and fraction is not None else []
