"""A real browser. A test module imports both fixtures: `browser` and `visit`."""

import shutil
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

PHONE = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "is_mobile": True}
WATCH_AUDIO = """
const play = Audio.prototype.play;
Audio.prototype.play = function () {
  window.audio = this;
  const started = play.call(this);
  started.catch((error) => console.log(error.name));
  return started;
};
"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            # An emulated GPU would take a whole core from the nodes.
            args=["--autoplay-policy=document-user-activation-required", "--disable-gpu"],
        )


@pytest.fixture
def visit(browser):
    """Opens a link on a new device. No script may fail, and nothing may load from elsewhere."""
    faults, devices = [], []

    def visit(link, on=browser, **options):
        device, site = on.new_context(reduced_motion="reduce", **options), urljoin(link, "/")
        devices.append(device)
        device.set_default_timeout(60_000)
        device.on("weberror", lambda raised: faults.append(raised.error))
        device.on("console", lambda said: "Security Policy" in said.text and faults.append(said))
        device.on("request", lambda sent: site in sent.url or faults.append(sent.url))
        device.add_init_script(WATCH_AUDIO)
        page = device.new_page()
        page.goto(link, wait_until="commit")
        return page

    yield visit
    for device in devices:
        device.close()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)
