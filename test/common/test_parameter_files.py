import numpy as np
import pytest

from nonverbal_common.errors import NonverbalError
from nonverbal_common.parameter_files import set_parameters, with_parameters
from nonverbal_common.settings import Settings, setting

NODE = "force_to_phrase"
NAMES = [NODE, f"/{NODE}", "/**", "/*", "/j1/*", "/j2/**", "/**/other"] + [
    f"{space}/{NODE}" for space in ("/**", "/*", "/j1", "j1", "/j2", "/lab/**")
]
SCALARS = ["010", "090", "1e3", "0x1f", "1_000", "1:30", "null", "~", "'010'", "!!str 1e3"]
ROBOT = """\
# Our Jackal.
/**/force_to_phrase:
  ros__parameters:
    topic: 'ft'  # under the handle
    sign: 1  # unsure

# Navigation.
/**/state_monitor:
  ros__parameters:
    command_topics: [a, b]
    sign: 1
"""


class Example(Settings):
    sign: int = setting(1, "")
    frame: str = setting("unset", "")


def section(name, **values):
    keys = [*name.split(" "), "ros__parameters"]
    lines = [f"{'  ' * depth}{key}:" for depth, key in enumerate(keys)]
    lines += [f"{'  ' * len(keys)}{key}: {value}" for key, value in values.items()]
    return "\n".join(lines) + "\n"


def random_files(folder, count, repeats):
    rng = np.random.default_rng(0)
    for number in range(count):
        names = rng.choice([*NAMES, f"lab j1 {NODE}"], 4, replace=repeats)
        frames = {name: {"frame": rng.choice(SCALARS)} for name in rng.choice(names, 2)}
        text = "".join(
            section(name, sign=i + 2, **frames.get(name, {})) for i, name in enumerate(names)
        )
        (path := folder / f"{number}.yaml").write_text(text)
        yield path, str(rng.choice(["", "j1", "/lab/j1"]))


def as_rclpy_reads(ros, path, namespace):
    from rclpy.node import Node

    node = Node(
        NODE,
        context=ros.node.context,
        namespace=namespace,
        cli_args=["--ros-args", "--params-file", str(path)],
        start_parameter_services=False,
        automatically_declare_parameters_from_overrides=True,
    )
    found = node.get_parameters_by_prefix("")
    node.destroy_node()
    return Example(**{name: found[name].value for name in Example.specs() if name in found})


def test_a_file_gives_what_it_gives_a_real_node(tmp_path, ros):
    cases = list(random_files(tmp_path, 80, repeats=True))
    ours = [with_parameters(Example(), path, NODE, space, editing=True) for path, space in cases]
    assert ours == [as_rclpy_reads(ros, *case) for case in cases]
    assert len({found.frame for found in ours}) > 8


def test_a_real_node_finds_what_was_written_and_keeps_its_other_values(tmp_path, ros):
    cases = list(random_files(tmp_path, 40, repeats=False))
    wanted = []
    for path, namespace in cases:
        path.write_text(path.read_text().replace("null", "a").replace("~", "b"))
        before = with_parameters(Example(), path, NODE, namespace, editing=True)
        wanted.append(before.changed(sign=-1))
        set_parameters(path, NODE, namespace, {"sign": -1})
    assert [as_rclpy_reads(ros, *case) for case in cases] == wanted


def test_flags_win_and_a_lone_robots_namespace_need_not_be_given(tmp_path):
    path = tmp_path / "robot.yaml"
    path.write_text(section("/**", sign=5) + section(f"lab {NODE}", sign=-1, frame="a", other=1))
    assert with_parameters(Example(frame="b"), path, NODE) == Example(frame="b", sign=-1)


def test_another_robots_section_is_left_out_with_a_warning(tmp_path, caplog):
    path = tmp_path / "robot.yaml"
    path.write_text(section(f"/**/{NODE}", sign=-1) + section(f"/j2/{NODE}", sign=1))
    assert with_parameters(Example(), path, NODE).sign == -1
    assert f"does not read /j2/{NODE}" in caplog.text


@pytest.mark.parametrize(
    ("text", "namespace", "cause"),
    [
        (f"{NODE}: {{sign: -1}}", None, "line 1 has a value outside ros__parameters"),
        (section(NODE, sign="x"), None, r"robot\.yaml: sign"),
        (section(NODE, sign=1), "j1", f"/j1/{NODE} does not read {NODE}"),
        (section(f"a {NODE}", sign=1) + section(f"b {NODE}", sign=1), None, "one of a, b"),
        (section(NODE, sign="&a 1", frame="*a"), None, "does not read aliases"),
        (section(NODE, frame=1) + section(NODE, frame="a"), None, "sets 'frame' twice"),
        ("a: [", None, "not valid YAML"),
    ],
)
def test_a_file_that_the_node_would_not_use_is_refused(tmp_path, text, namespace, cause):
    (tmp_path / "robot.yaml").write_text(text)
    with pytest.raises(NonverbalError, match=cause):
        with_parameters(Example(), tmp_path / "robot.yaml", NODE, namespace)


def test_a_setting_is_written_and_the_rest_of_the_file_stays(tmp_path):
    path = tmp_path / "robot.yaml"
    path.write_text(ROBOT)
    set_parameters(path, NODE, "", {"sign": -1})
    assert path.read_text() == ROBOT.replace("sign: 1 ", "sign: -1", 1)
    set_parameters(path, NODE, "j1", {"rotation": (0, 0, 90.5)})
    assert path.read_text() == ROBOT.replace(
        "sign: 1  # unsure", "sign: -1 # unsure\n    rotation: [0.0, 0.0, 90.5]"
    )


@pytest.mark.parametrize("before", [None, "", "# To be filled in.\n", section("/**", frame="base")])
def test_a_missing_file_or_section_is_made(tmp_path, before):
    path = tmp_path / "robot.yaml"
    if before is not None:
        path.write_text(before)
    set_parameters(path, NODE, "j1", {"sign": -1})
    assert path.read_text() == (before or "") + section(f"/**/{NODE}", sign=-1)
