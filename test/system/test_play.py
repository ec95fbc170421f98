"""`make play`, as a newcomer tries it: a real browser, the real nodes and the simulated robot."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from support.audio import wait_until
from support.browser import PHONE, browser, button, visit  # noqa: F401
from support.data import ROOT

PLAY = [sys.executable, "-u", ROOT / "tools" / "play.py"]


@contextmanager
def playing(port=0):
    with subprocess.Popen([*PLAY, "--port", str(port)], stdout=subprocess.PIPE, text=True) as play:
        try:
            link = next(found[0] for line in play.stdout if (found := re.search(r"http\S+", line)))
            nodes = psutil.Process(play.pid).children()
            yield link
        finally:
            play.send_signal(signal.SIGINT)
    assert play.returncode == 0
    assert not any(node.is_running() for node in nodes)


@pytest.fixture(scope="module")
def link():
    with playing() as link:
        yield link


@pytest.fixture
def open_console(visit, link):  # noqa: F811
    def open_console(**device):
        page = visit(link, **device)
        until_ready(page)
        return page

    return open_console


def until_ready(page):
    expect(page.locator("#motion")).to_have_text("Ready to move")
    expect(page.locator("#touch")).to_have_text("0 N")


def pose(page):
    """x and y in metres, and the heading in degrees."""
    return [
        float(n)
        for n in re.findall(r"-?[\d.]+(?:e-?\d+)?", page.get_attribute("#robot", "transform"))
    ]


def drag_until(page, knob, dx, dy, has_worked):
    """It ends with the knob still held.

    A stalled machine makes the guide stop until hands are off. Only then is the drag tried again.
    """
    motion = page.locator("#motion")
    for _ in range(3):
        box = page.locator(f"{knob} .knob").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + dx, y + dy, steps=5)
        wait_until(lambda: has_worked() or "Held still" in motion.inner_text())
        if has_worked():
            return
        page.mouse.up()
        until_ready(page)
    pytest.fail("the guide stopped in every drag")


def say(page, sentence):
    page.get_by_label("Tell the robot").fill(sentence)
    button(page, "Say").click()


def logged(page, source):
    return page.locator(f"#log .{source}")


def test_the_mouse_twists_and_leads_the_robot_until_its_tab_goes(open_console):
    page = open_console()
    start = pose(page)
    drag_until(page, "#lever", 0, -60, lambda: pose(page)[2] > start[2] + 10)
    page.mouse.up()
    expect(logged(page, "touch").filter(has_text="turn left")).not_to_have_count(0)
    until_ready(page)

    start = pose(page)
    drag_until(page, "#handle", 150, 0, lambda: pose(page)[0] > start[0] + 0.2)
    expect(page.locator("#motion")).to_have_text("Moving")
    page.close()
    page = open_console()  # which waits until nothing pulls
    expect(logged(page, "touch").filter(has_text="forward")).not_to_have_count(0)


def test_a_sentence_moves_it_until_stop_is_tapped_or_its_tab_goes(open_console):
    page = open_console(**PHONE)
    say(page, "<b>hello</b>")
    expect(logged(page, "said").first).to_have_text("<b>hello</b>")
    stops = logged(page, "stop").count()
    say(page, "backward for nine seconds")
    expect(page.locator("#motion")).to_have_text("Moving")
    expect(button(page, "Stop")).to_be_in_viewport(ratio=1)
    button(page, "Stop").tap()
    expect(logged(page, "stop")).to_have_count(stops + 1)
    expect(logged(page, "reply").first).to_contain_text(re.compile("stop", re.IGNORECASE))
    until_ready(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]

    say(page, "backward for nine seconds")
    expect(page.locator("#motion")).to_have_text("Moving")
    page.close()
    expect(logged(open_console(), "stop")).to_have_count(stops + 2)


@pytest.mark.soak
def test_a_port_in_use_is_named(link):
    port = re.search(r":(\d+)", link)[1]
    done = subprocess.run([*PLAY, "--port", port], capture_output=True, text=True)
    assert done.returncode == 1
    assert f"cannot serve the page on 127.0.0.1:{port}" in done.stderr
