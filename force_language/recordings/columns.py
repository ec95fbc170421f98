"""Which of a table's columns hold the force, the torque and the time."""

import re
from dataclasses import dataclass, field, replace
from itertools import chain

from force_language.recordings.settings import RecordingSettings
from force_language.recordings.times import keep_rising
from force_language.recordings.topics import matching_topics
from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables.headings import Heading, factor, plain
from nonverbal_common.tables.layout import Layout, is_number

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


@dataclass(frozen=True)
class ForceColumns:
    """Positions, from 0."""

    force: list[int]
    torque: list[int]
    time: int | None = None
    stamp: list[int] = field(default_factory=list)
    """The sensor's own time: one column, or seconds and their fraction."""
    frame: int | None = None
    notice: str = ""
    """Which columns are read, where only their places say that they are forces."""


def is_expected(heading: Heading, settings: RecordingSettings) -> bool:
    """Whether this could be a heading of the recording's header."""
    given = any(heading.is_called(name) for name in settings.columns if not name.isdecimal())
    return given or _is_force_or_time(heading)


def choose_columns(layout: Layout, settings: RecordingSettings) -> ForceColumns:
    if len(layout.headings) < 3:
        raise NonverbalError(
            f"{layout.path} is neither a bag nor a table of three or more columns, between commas,"
            " semicolons, tabs or spaces. `ros2 topic echo` writes one with --csv, and"
            " `rostopic echo` with -p"
        )
    given = [_position(layout, name, settings) for name in settings.columns]
    if len(set(given)) < len(given):
        raise NonverbalError(f"{layout.path}: --columns names the same column twice")
    numbered = any(layout.position(name) is None for name in settings.columns)
    if numbered and _first_number(settings):
        _check_counted_from_one(layout, given)
    if layout.listed():
        wrench = given or _by_heading(layout, settings.topic)
        columns = ForceColumns(wrench[:3], wrench[3:], *_message_header(layout, wrench))
    else:
        columns = _by_shape(layout, given)
    if settings.time_column:
        columns = replace(columns, time=_position(layout, settings.time_column, settings), stamp=[])
    if columns.time in columns.force:
        raise NonverbalError(f"{layout.path}: --time-column names one of the force's columns")
    if numbered or not (layout.listed() or columns.stamp):
        first = _first_number(settings)
        read = f"columns {_shown(layout, columns.force, first)}, counting from {first}"
        columns = replace(columns, notice=f"{layout.path}: reading fx, fy and fz from {read}")
    return columns


def _first_number(settings: RecordingSettings) -> int:
    """Numbers count from 1, unless a 0 shows that they do not."""
    return 0 if "0" in (*settings.columns, settings.time_column) else 1


def _position(layout: Layout, name: str, settings: RecordingSettings) -> int:
    if (at := layout.position(name)) is not None:
        return at
    first = _first_number(settings)
    if re.fullmatch(r"\d{1,5}", name) and 0 <= int(name) - first < len(layout.headings):
        return int(name) - first
    raise NonverbalError(f"{layout.path} has no column {name!r:.60}. {_choices(layout)}")


def _check_counted_from_one(layout: Layout, given: list[int]) -> None:
    """Counted from 0, the numbers would name the columns after these."""
    force, following = given[:3], [at + 1 for at in given]
    if layout.listed():
        others = [at for at in force if not FORCE.fullmatch(layout.headings[at].name)]
        named = [wrench[:3] for wrench in _measured_wrenches(layout)]
        slipped = following[:3] in named or any(
            _is_force_or_time(layout.headings[at]) for at in others
        )
    else:
        slipped = min(force) < _leading(layout)[1] and _width(layout) not in (3, 6)
    if slipped:
        raise NonverbalError(
            f"{layout.path}: --columns counts from 1, so it names {_shown(layout, force)}, which"
            f" are not a force. If you counted from 0, give"
            f" {','.join(str(at + 1) for at in following)}"
        )


def _shown(layout: Layout, places: list[int], first: int = 1) -> str:
    """Each column's number, with its heading or else its first value."""
    tops = (layout.headings[at].text or "".join(layout.first_cells(at)[:1]) for at in places)
    return ", ".join(f"{at + first} ({top!r:.60})" for at, top in zip(places, tops, strict=True))


def _choices(layout: Layout) -> str:
    numbers = f"Its columns are numbered 1 to {len(layout.headings)}"
    return f"{numbers}: {layout.listed()}" if layout.listed() else numbers


def _by_heading(layout: Layout, wanted: str) -> list[int]:
    found = _measured_wrenches(layout)
    topic_at = {wrench[0]: topic_of(layout.headings[wrench[0]]) for wrench in found}
    topics = [topic for topic in topic_at.values() if topic]
    if wanted and topics:
        # Below its topic, a WrenchStamped has the field `wrench`.
        names = matching_topics(f"{wanted}/wrench", topics) or matching_topics(wanted, topics)
        found = [wrench for wrench in found if topic_at[wrench[0]] in names]
    if len(found) == 1:
        return found[0]
    if topics:
        fault = "several force topics" if found else f"no force topic {wanted!r:.100}"
        advice = f"choose with --topic from {', '.join(topics):.2000}"
    else:
        fault = "several sets of force columns" if found else "no columns named like fx, fy and fz"
        advice = f"name them with --columns FX,FY,FZ. {_choices(layout)}"
    raise NonverbalError(f"{layout.path} has {fault}: {advice}")


def _by_shape(layout: Layout, given: list[int]) -> ForceColumns:
    """With no header: a time or a message's header, if any, then three or six numbers."""
    columns, start = (ForceColumns([], []), 0) if 0 in given else _leading(layout)
    numbers = given or list(range(start, _width(layout)))
    if len(numbers) not in (3, 6):
        raise NonverbalError(
            f"{layout.path} has no header to tell which columns are forces: name them with"
            f" --columns FX,FY,FZ. {_choices(layout)}"
        )
    return replace(columns, force=numbers[:3], torque=numbers[3:])


def _leading(layout: Layout) -> tuple[ForceColumns, int]:
    """What comes before the forces in a table with no header, and how many columns it takes."""
    row, wide = layout.first_rows[0], _width(layout) > 3
    if wide and all(map(WHOLE.fullmatch, row[:2])) and not is_number(row[2]):
        return ForceColumns([], [], stamp=[0, 1], frame=2), 3  # `ros2 topic echo --csv`
    if wide and keep_rising(layout.first_cells(0)):
        return ForceColumns([], [], time=0), 1
    return ForceColumns([], []), 0


def _width(layout: Layout) -> int:
    """Without what follows a trailing separator."""
    return max(at + 1 for row in layout.first_rows for at, cell in enumerate(row) if cell)


def _is_force_or_time(heading: Heading) -> bool:
    return bool(FORCE.fullmatch(heading.name) or TIME.fullmatch(plain(heading.name)))


def _measured_wrenches(layout: Layout) -> list[list[int]]:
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


def _message_header(layout: Layout, force: list[int]) -> tuple[int | None, list[int], int | None]:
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
        layout.headings[at].seconds: at
        for at in timed
        if all(WHOLE.fullmatch(cell) for cell in layout.first_cells(at) if cell)
    }
    fraction = wholes.get(1e-9, wholes.get(1e-6))
    return [wholes[1.0], fraction] if 1.0 in wholes and fraction is not None else []
