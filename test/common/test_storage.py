import resource
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nonverbal_common.documents import MAX_YAML_BYTES, Document, load_yaml
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name, user_path, write_atomically


class Note(Document):
    FORMAT = "note"

    text: str
    numbers: tuple[float, ...] = ()


@given(text=st.text(), numbers=st.lists(st.floats(allow_nan=False, allow_infinity=False)))
def test_a_document_loads_back_equal(tmp_path_factory, text, numbers):
    path = tmp_path_factory.getbasetemp() / "note.json"
    Note(text=text, numbers=numbers).save(path)
    assert Note.load(path) == Note(text=text, numbers=numbers)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is not a note file"),
        (b"[" * 100_000, "is not a note file"),
        (b'{"format": "other", "version": 1}', "is not a note file"),
        (b'{"format": "note", "version": 2}', "format version 2"),
        (b'{"format": "note", "version": 1}', "text: Field required"),
    ],
    ids=["empty", "deep", "foreign", "newer", "incomplete"],
)
def test_a_bad_document_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "note.json").write_bytes(content)
    with pytest.raises(NonverbalError, match=cause):
        Note.load(tmp_path / "note.json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text: [", "line 1"),
        ("text: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("text: 2020-13-45", "not valid YAML"),
        ("t,fx,fy,fz", "should be a dictionary of names and values"),
        ("text: a\ntext: b", "'text' twice"),
        ("text: &a [*a]", "aliases"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases",
        ),
        ("#" * (MAX_YAML_BYTES + 1), "limit"),
    ],
    ids=["syntax", "code", "date", "a table", "repeated", "endless", "huge", "large"],
)
def test_bad_yaml_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "note.yaml").write_text(content)
    with pytest.raises(NonverbalError, match=cause):
        load_yaml(Note, tmp_path / "note.yaml")


def test_a_write_that_runs_out_of_room_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "kept"
    write_atomically(path, b"old")
    code = (
        "from pathlib import Path; from nonverbal_common.storage import write_atomically;"
        f"write_atomically(Path({str(path)!r}), bytes(5000))"
    )
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert f"cannot write {path}" in done.stderr
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_writing_to_a_pipe_or_device_does_not_replace_it():
    code = "from pathlib import Path; from nonverbal_common.storage import write_atomically as w"
    command = [sys.executable, "-c", f"{code}; w(Path('/dev/stdout'), b'through')"]
    assert subprocess.run(command, capture_output=True).stdout == b"through"


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = Path(tmp_path, "private")
    path.touch(0o600)
    write_atomically(path, b"new")
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["", "../up", "a/b", ".hidden", "a\n", "x" * 61, "\u0301a"])
def test_a_name_cannot_leave_its_folder(name):
    with pytest.raises(NonverbalError, match="cannot be a name"):
        checked_name(name)


@pytest.mark.parametrize("name", ["O'Brien", "प्रिया", "Zoe\u0308", "क्\u200cष", "x" * 60])
def test_peoples_names_are_names(name):
    assert checked_name(name) == name


def test_yaml_can_be_read_as_it_was_written(tmp_path):
    (tmp_path / "note.yaml").write_text("<<: {text: 1:30}\nnumbers: [+1, 010]")
    found = load_yaml(Note, tmp_path / "note.yaml", as_text=True)
    assert found == Note(text="1:30", numbers=(1, 10))


def test_a_document_of_an_earlier_version_loads(tmp_path):
    class LaterNote(Note):
        VERSION = 2

    Note(text="a").save(tmp_path / "note.json")
    assert LaterNote.load(tmp_path / "note.json").text == "a"


def test_a_mistyped_home_is_a_path_like_any_other():
    assert user_path("~/x") == Path.home() / "x"
    assert user_path("~nobody-here/x") == Path("~nobody-here/x")
