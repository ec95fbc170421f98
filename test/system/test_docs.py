"""The manual is true: its examples run, its links lead somewhere, and its reference is current."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support.commands import run
from support.data import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FIRST_RELEASE = "99aaa3d"
PROGRAMS, SHELL_SYNTAX = ("force-language", "audio-expression"), re.compile(r"[|<>&;$*~]")
EXAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def by_name(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def run_examples(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    namespace = {}
    for language, text in EXAMPLE.findall(page):
        if language == "python":
            exec(text, namespace)
        for command in re.findall(r"^\$ (.*)", text.replace("\\\n", ""), re.MULTILINE):
            words = shlex.split(command, comments=True)
            if words[0] in PROGRAMS and not SHELL_SYNTAX.search(command):
                done = run(*words)
            else:
                done = subprocess.run(command, shell=True, capture_output=True, text=True)
            assert done.returncode == 0, f"{command}\n{done.stderr}"


@by_name([page for page in PAGES if EXAMPLE.search(page.read_text())])
def test_the_examples_run(page, tmp_path, monkeypatch):
    run_examples(page.read_text(), tmp_path, monkeypatch)


@pytest.mark.soak
def test_the_first_releases_examples_still_run(tmp_path, monkeypatch):
    def git(*arguments):
        return subprocess.run(
            ["git", "-C", ROOT, *arguments], capture_output=True, text=True
        ).stdout

    names = git("grep", "-lE", "^```(python|console)", FIRST_RELEASE, "--", "*.md").split()
    if not names:
        pytest.skip("needs the git history")
    for number, name in enumerate(names):
        (tmp_path / str(number)).mkdir()
        run_examples(git("show", name), tmp_path / str(number), monkeypatch)


@by_name(PAGES)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_reference_page_is_current():
    reference = runpy.run_path(str(ROOT / "tools" / "reference.py"))
    assert reference["PAGE"].read_text() == reference["page"](), "run tools/reference.py"
