"""Which of a table's columns hold the force, the torque and the time."""

import re
from dataclasses import dataclass, field, replace

from force_language.recordings.settings import RecordingSettings
from force_language.recordings.topics import matching_topics
from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables.columns import Heading
from nonverbal_common.tables.layout import Layout, is_number
from nonverbal_common.tables.reading import position_of
from nonverbal_common.tables.units import factor, plain

# `Fx`, `Force X`, `x_force`, `force[0]`, `field.wrench.force.x`, `/hand_force/vector/x`
COMPONENT = (
    r"(?P<before>.*?)(?:(?:{word}s?|(?<![a-z])(?:{letter}))[\W_]{{0,2}}(?:vector\W)?(?P<axis>[xyz])"
    r"|(?<![a-z])(?P<leading>[xyz])[\W_]?{word}|{word}s?[\W_]{{1,2}}(?P<index>[012])\]?)"
    r"(?![a-z]|(?<=\d)\d)(?P<after>.*)"
)
# Or `ft_x`, `wrench_0`, `F_ext_x`, and Franka's `O_F_ext_hat_K[0]`.
FORCE_WORD = r"(?:force|wrench|(?<![a-z])f_?ext(?:_hat_k)?)"
FORCE_LETTER = r"f|ft(?=[\W_][xyz]$)|(?<=^field\.)vector"
FORCE = re.compile(COMPONENT.format(word=FORCE_WORD, letter=FORCE_LETTER), re.IGNORECASE)
TORQUE = re.compile(COMPONENT.format(word="(?:torque|moment)", letter="t|m|tau"), re.IGNORECASE)
CLOCK = "(elapsed|rel|relative|ros|sim|wall|unix|utc|date|epoch)?"
TIME = re.compile(rf"{CLOCK}(t|ts|times?|timestamps?){CLOCK}|elapsed")
STAMP = re.compile(r"(.*header)?stamp|n?secs?|nanosec|(nano)?seconds")
WHOLE = re.compile(r"\d{1,10}([.,]0+)?")


@dataclass(frozen=True)
class ForceColumns:
    """Positions, from 0."""

    force: list[int]
    torque: list[int] = field(default_factory=list)
    topic: str = ""
    """Where the headings name one, as PlotJuggler's do."""
    time: int | None = None
    stamp: list[int] = field(default_factory=list)
    """The sensor's own time: one column, or seconds and nanoseconds."""
    frame: int | None = None


def is_expected(heading: Heading, settings: RecordingSettings) -> bool:
    """Whether this could be a heading of the recording's header."""
    given = any(heading.is_called(name) for name in settings.columns if not name.isdecimal())
    return given or bool(FORCE.fullmatch(heading.name) or TIME.fullmatch(plain(heading.name)))


def choose_columns(layout: Layout, settings: RecordingSettings) -> ForceColumns:
    given = [_position(layout, name) for name in settings.columns]
    if len(set(given)) < len(given):
        raise NonverbalError(f"{layout.path}: --columns names the same column twice")
    if layout.listed():
        columns = _with_times(layout, _by_heading(layout, given, settings.topic))
    else:
        columns = _by_shape(layout, given)
    if settings.time_column:
        return replace(columns, time=_position(layout, settings.time_column), stamp=[])
    return columns


def _position(layout: Layout, name: str) -> int:
    if (at := position_of(layout, name)) is not None:
        return at
    if re.fullmatch(r"\d{1,5}", name) and 1 <= int(name) <= len(layout.headings):
        return int(name) - 1
    raise NonverbalError(f"{layout.path} has no column {name!r:.60}. {_choices(layout)}")


def _choices(layout: Layout) -> str:
    numbers = f"Its columns are numbered 1 to {len(layout.headings)}"
    return f"{numbers}: {layout.listed()}" if layout.listed() else numbers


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


def _by_heading(layout: Layout, given: list[int], wanted: str) -> ForceColumns:
    if given:
        return ForceColumns(given[:3], given[3:], _topic(layout.headings[given[0]]))
    torques = _vectors(layout, TORQUE)
    found = [
        ForceColumns(force, torques.get(key, []), _topic(layout.headings[force[0]]))
        for key, force in _vectors(layout, FORCE).items()
    ]
    topics = [columns.topic for columns in found if columns.topic]
    if wanted and topics:
        # Below its topic, a WrenchStamped has the field `wrench`.
        names = [matching_topics(name, topics) for name in (f"{wanted}/wrench", wanted)]
        found = [columns for columns in found if columns.topic in (names[0] or names[1])]
    if len(found) == 1:
        return found[0]
    if topics:
        fault = "several force topics" if found else f"no force topic {wanted!r:.100}"
        advice = f"choose with --topic from {', '.join(topics):.2000}"
    else:
        fault = "several sets of force columns" if found else "no columns named like fx, fy and fz"
        advice = f"name them with --columns FX,FY,FZ. {_choices(layout)}"
    raise NonverbalError(f"{layout.path} has {fault}: {advice}")


def _topic(heading: Heading) -> str:
    match = re.fullmatch(r"(/.+)/(?:force|vector)[/.][xyz]", heading.name)
    return match[1] if match else ""


def _with_times(layout: Layout, columns: ForceColumns) -> ForceColumns:
    """Of headings under a topic, only those under the force's topic count."""
    own = (f"{columns.topic}/header", f"{columns.topic.removesuffix('/wrench')}/header")
    names = {
        at: plain(heading.name)
        for at, heading in enumerate(layout.headings)
        if at not in columns.force and (heading.name[:1] != "/" or heading.name.startswith(own))
    }
    timed = [at for at, name in names.items() if TIME.fullmatch(name) or STAMP.fullmatch(name)]
    parts = _time_in_parts(layout, timed)
    whole = sorted((at for at in timed if at not in parts), key=lambda at: names[at] in ("t", "ts"))
    return replace(
        columns,
        time=next((at for at in whole if TIME.fullmatch(names[at])), None),
        stamp=parts or [at for at in whole if STAMP.fullmatch(names[at])][:1],
        frame=next((at for at, name in names.items() if name.endswith("frameid")), None),
    )


def _time_in_parts(layout: Layout, timed: list[int]) -> list[int]:
    """A column of whole seconds and one of nanoseconds, if there are both."""
    wholes = {
        factor(layout.headings[at].unit or layout.headings[at].name, "s"): at
        for at in timed
        if all(WHOLE.fullmatch(cell) for cell in layout.first_cells(at) if cell)
    }
    return [wholes[1.0], wholes[1e-9]] if {1.0, 1e-9} <= set(wholes) else []


def _by_shape(layout: Layout, given: list[int]) -> ForceColumns:
    """With no header: a time or a message's header, if any, then three or six numbers."""
    rows = layout.first_rows
    width = max(at + 1 for row in rows for at, cell in enumerate(row) if cell)
    firsts = [float(row[0].replace(",", ".")) for row in rows if is_number(row[0])]
    rising = len(set(firsts)) > 1 and _mostly_rising(firsts) and 0 not in given
    if width > 3 and all(map(WHOLE.fullmatch, rows[0][:2])) and not is_number(rows[0][2]):
        columns, start = ForceColumns([], stamp=[0, 1], frame=2), 3  # `ros2 topic echo --csv`
    elif rising and (given or width != 3):
        columns, start = ForceColumns([], time=0), 1
    else:
        columns, start = ForceColumns([]), 0
    numbers = given or list(range(start, width))
    if len(numbers) not in (3, 6):
        raise NonverbalError(
            f"{layout.path} has no header to tell which columns are forces: name them with"
            f" --columns FX,FY,FZ. {_choices(layout)}"
        )
    return replace(columns, force=numbers[:3], torque=numbers[3:])


def _mostly_rising(values: list[float]) -> bool:
    """As times are, though a sensor's may jitter. A force at rest goes down as often as up."""
    later = values[min(10, len(values) - 1) :]
    return all(before < after for before, after in zip(values, later, strict=False))
