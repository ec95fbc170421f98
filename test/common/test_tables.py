import gzip
import os
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables import Column, csv_bytes, read_table

COLUMNS = [Column("trial_id"), Column("t", float, unit="s"), Column("fx", float, unit="N")]
CLEAN = "trial_id,t,fx\n007,0.5,-1.25\nNA,1.5,1234.5\n"
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'trial_id,t,fx\n007,"0,5","-1,25"\nNA,"1,5","1234,5"\n',
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "space after comma": CLEAN.replace(",", ", "),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "other names": CLEAN.replace("trial_id,t,fx", "Trial ID ,T,FX"),
    "units": CLEAN.replace(",t,fx", ",t (s),Fx [N]"),
    "other units": "trial_id,t_ms,Fx (kN)\n007,500,-0.00125\nNA,1500,1.2345\n",
    "row of units": "trial_id,t,fx\n,ms,mN\n007,500,-1250\nNA,1500,1234500\n",
    "empty rows": "\ntrial_id,t,fx\n\n007,0.5,-1.25\n,,\n   \nNA,1.5,1234.5\n\n,,\n",
    "title": "Pushes; t and fx, by trial_id\nExported,2026,,\n\n" + CLEAN,
    "comments": "# t, fx\n" + CLEAN.replace("NA", '# a 5" gap, so, so, long\n#end\nNA'),
    "NumPy header": "# " + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separator": "trial_id,t,fx\n007,0.5,-1.25,\nNA,1.5,1234.5,\n",
    "other columns": "fx,note,t,trial_id\n-1.25,a;b;c,0.5,007\n1234.5,,1.5,NA\n",
    "many columns": CLEAN.replace("\n", ",x" * 60 + "\n") + "\n" * 20_000,
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


def saved(folder, text, name="table.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    table = read_table(saved(tmp_path, SAVED_AS[form]), COLUMNS)
    assert list(table.trial_id) == ["007", "NA"]
    np.testing.assert_allclose(table[["t", "fx"]], [[0.5, -1.25], [1.5, 1234.5]])


def test_gzip_and_pounds_are_read(tmp_path):
    path = saved(tmp_path, gzip.compress(b"trial_id,t,fx (lbf)\na,0,2\n"), "table.CSV.GZ")
    assert list(read_table(path, COLUMNS).fx) == [pytest.approx(8.896443)]


def test_rows_are_indexed_by_their_line(tmp_path):
    assert list(read_table(saved(tmp_path, SAVED_AS["empty rows"]), COLUMNS).index) == [4, 7]


def test_a_quoted_line_end_is_kept_wherever_it_falls_in_a_long_table(tmp_path):
    text = "x" * 5000 + "\n# no comment\n" + "y" * 4000
    path = saved(tmp_path, csv_bytes(["trial_id", "t", "fx"], [(text, 0, 0)] * 400))
    assert list(read_table(path, COLUMNS).trial_id) == [text] * 400


def test_a_header_alone_is_a_table_of_no_rows(tmp_path):
    table = read_table(saved(tmp_path, "trial_id,t,fx"), [*COLUMNS, Column("x", optional=True)])
    assert table.shape == (0, 3)


def test_decimal_commas_may_first_appear_far_down(tmp_path):
    text = "trial_id;t;fx\n" + "a;0;0\n" * 500 + "a;1;2,5\na;2;1,234\n"
    assert list(read_table(saved(tmp_path, text), COLUMNS).fx[-2:]) == [2.5, 1.234]


def test_between_semicolons_a_comma_before_three_digits_is_decimal(tmp_path):
    assert list(read_table(saved(tmp_path, "trial_id;t;fx\na;1;12,345\n"), COLUMNS).fx) == [12.345]


def test_choices_and_whole_numbers_are_checked(tmp_path):
    columns = [Column("bend", choices=("up", "down")), Column("step", int)]
    table = read_table(saved(tmp_path, "bend,step\n UP ,12.0\n"), columns)
    assert table.to_numpy().tolist() == [["up", 12]]
    with pytest.raises(NonverbalError, match=r"line 2.*'flat' is not one of up, down"):
        read_table(saved(tmp_path, "bend,step\nflat,1\n"), columns)
    with pytest.raises(NonverbalError, match=r"line 2.*'1.5' is not a whole number"):
        read_table(saved(tmp_path, "bend,step\nup,1.5\n"), columns)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "a,2,#DIV/0!\n", "line 4, column 'fx': '#DIV/0!' is not a number"),
        (CLEAN + "#REF!,2,x\n", "line 4, column 'fx'"),
        (CLEAN + "a,2,\n", "line 4, column 'fx': the cell needs a finite number"),
        (CLEAN + "a,inf,1\n", "line 4, column 't': 'inf' needs a finite number"),
        ("trial_id,t,fx\na,0,True\n", "line 2, column 'fx': 'True' is not a number"),
        ("trial_id\tt\tfx\na\t1\t1,234\n", "line 2.*'1,234' is not a number: write it like"),
        ("trial_id;t;fx\na;0,5;1.234\n", "line 2.*'1.234' is not a number.*-1234,5"),
        ("trial_id;t;fx\na;990;0\na;1.000;0\n", "line 3.*'1.000' is not a number"),
        ("trial_id,t,fx\na,0,5,1,25\n", "line 2: more cells than the table's 3 columns"),
        (CLEAN + "a,2,1,5\n", "line 4: more cells"),
        (CLEAN + '"a,2,1\nb,3,1\n', "line 4: a quote is opened and never closed"),
        ("trial_id,t,fx (V)\na,0,1\n", "'fx \\(V\\)' is in 'V', which is not one of N, kN"),
        ("trial_id,t,fx (ms)\na,0,1\n", "is in 'ms'"),
        ("trial_id,t,fx,fx\na,0,1,2\n", "columns 3 and 4 are both called 'fx'"),
        ("trial_id;time\na;0\n", "no column t, fx. Its columns are 'trial_id', 'time'"),
        ("1,2,3\n", "It has no header"),
        ("\n\n", "is empty"),
        (CLEAN.replace("NA", "é").encode("cp1252"), "not a table of UTF-8 text"),
        (CLEAN.encode("utf-16-le"), "not a table of UTF-8 text"),
    ],
)
def test_a_faulty_table_is_refused_with_the_place_and_the_cause(tmp_path, text, message):
    with pytest.raises(NonverbalError, match=message):
        read_table(saved(tmp_path, text), COLUMNS)


def test_a_missing_or_cut_file_is_named(tmp_path):
    with pytest.raises(NonverbalError, match=r"cannot read .*gone\.csv"):
        read_table(tmp_path / "gone.csv", COLUMNS)
    with pytest.raises(NonverbalError, match=r"cut\.gz is cut short"):
        read_table(saved(tmp_path, gzip.compress(CLEAN.encode())[:-12], "cut.gz"), COLUMNS)


def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    def bomb(name, start, unit, megabytes):
        member = gzip.compress(unit * (1_000_000 // len(unit)))
        return saved(tmp_path, gzip.compress(start) + member * megabytes, name)

    header = b"trial_id,t,fx\n"
    paths = [
        bomb("line.gz", header, b"x", 4000),
        bomb("rows.gz", header, b"a,0,0\n", 4000),
        bomb("unpacked.gz", header, b"a" * 9000 + b",0,0\n", 30),
        saved(tmp_path, "trial_id,t,fx" + ",x" * 20_000, "columns.csv"),
        saved(tmp_path, "trial_id,t" + ("," * 9000 + "\na,0" * 400) * 500, "cells.csv"),
        saved(tmp_path, CLEAN + "a" * 20_000 + ",0,0", "text.csv"),
    ]
    script = """
import pathlib, resource, sys
from nonverbal_common.tables import Column, read_table
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for path in sys.argv[1:]:
    try:
        read_table(pathlib.Path(path), [Column("trial_id"), Column("t", float)])
    except ValueError as error:
        print(error)
"""
    alone = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread's buffers count as memory
    command = [sys.executable, "-c", script, *paths]
    done = subprocess.run(command, capture_output=True, text=True, env=alone)
    assert done.stdout.count("the limit of") == len(paths), done.stdout + done.stderr


def test_text_never_becomes_a_formula():
    written = csv_bytes(["a", "b"], [["=1+1", -2.5], [" @SUM(A1)", None], ["-x", np.float64(1)]])
    assert written == b"a,b\n'=1+1,-2.5\n'@SUM(A1),\n'-x,1.0\n"
    assert csv_bytes(None, [["-1", "+0.5", "-1+1"]]) == b"-1,+0.5,'-1+1\n"


TEXTS = st.text(st.sampled_from("=+-@#'\",;\t\n é漢0aN")) | st.sampled_from(["NA", "None", "007"])
FLOATS = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(TEXTS, FLOATS, FLOATS)))
def test_whatever_is_written_reads_back_equal(tmp_path_factory, rows):
    path = saved(tmp_path_factory.mktemp("table"), csv_bytes(["trial_id", "t", "fx"], rows))
    expected = [(unicodedata.normalize("NFC", text.strip()), t, fx) for text, t, fx in rows]
    assert list(read_table(path, COLUMNS).itertuples(index=False, name=None)) == expected
