"""Teaching and the study: what a listener waits for, with the answer safe on disk."""

import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import psutil

from audio_expression.learners import LearnerSettings
from audio_expression.profiles import Profiles
from audio_expression.study.logs import load_participants, participant_file
from audio_expression.vocabulary import load_vocabulary
from benchmarks.speed.row import Row, median_ms
from nonverbal_common.ros.sandbox import sandbox

PROGRAM = str(Path(sys.executable).with_name("audio-expression"))
VOCABULARIES = {27: "", 243: str(Path(__file__).parents[2] / "config/vocabularies/delivery.yaml")}
INSTANT_MS = 100
"""What a person takes for an immediate response."""
ANSWERS = 3
"""No lesson is shorter."""
ROOM, POLL_SECONDS, POLLS_PER_ANSWER = 20, 0.7, 4


def measure(folder: Path) -> Iterator[Row]:
    for size, vocabulary in VOCABULARIES.items():
        yield _lesson(folder, size, vocabulary)
        arguments = ("teach", f"of {size}", "--page", "--vocabulary", vocabulary)
        with _serving(folder, *arguments) as (page, ready_ms):
            yield Row(f"teach --page ready, {size} sounds", "command", ready_ms, "ms")
            fetch_ms = median_ms(partial(_fetch_sound, page, _go_on(page)), 1)
            yield Row(
                f"first sound fetched, {size} sounds", "page", fetch_ms, "ms", at_most=INSTANT_MS
            )
            yield _answering(page, f"{size} sounds")
    yield _with_robot(folder)
    yield from _study(folder)


def _lesson(folder: Path, size: int, path: str) -> Row:
    vocabulary, settings = load_vocabulary(path), LearnerSettings()
    state, learner = next(iter(vocabulary.states)), settings.make(seed=0, vocabulary=vocabulary)
    alone = median_ms(lambda: (learner.tell(state, 8), learner.done), ANSWERS)
    with closing(Profiles(folder).teach(str(size), vocabulary, settings, seed=0)) as lesson:
        ours = median_ms(lambda: lesson.answer(lesson.question.id, state, 8), ANSWERS)
    work = f"an answer stored, {size} sounds"
    return Row(work, "Python", ours, "ms", alone, "the learner's step alone")


def _with_robot(folder: Path) -> Row:
    with sandbox(folder) as ros:
        bandit = ros.start("sound_bandit", output="files")
        node = ros.start("teaching_page", port=0)
        link = ros.until(lambda: re.search(r"http://\S+", node.log))[0]
        with httpx.Client(base_url=link, trust_env=False, timeout=60) as page:
            ros.until(lambda: "playing through" in bandit.log)
            ros.until(lambda: page.get("api/screen").json()["buttons"])
            _go_on(page)
            return _answering(page, "through sound_bandit")


def _study(folder: Path) -> Iterator[Row]:
    study = folder / "study"
    with _serving(folder, "study", str(study)) as (page, _):
        while _go_on(page)["title"] != "Sound 30":
            pass
        yield _answering(page, "30 questions into a study's run")
        while _go_on(page)["whose"]:
            pass
        yield from _full_room(page.base_url)
    person = load_participants(study)[0]
    for count in (24, 240):
        for number in range(1, count + 1):
            person.model_copy(update={"number": number}).save(participant_file(study, number))
        with _serving(folder, "study", str(study)) as (_, ready_ms):
            yield Row(f"study ready, {count} participants", "command", ready_ms, "ms")
        export = [PROGRAM, "export", study]
        taken = median_ms(lambda c=export: subprocess.run(c, check=True, capture_output=True), 1)
        yield Row(f"export, {count} participants", "command", taken, "ms")


def _full_room(link: httpx.URL) -> Iterator[Row]:
    """Everyone is in a learning run, their pages poll, and each answers about every 3 s."""

    def take_part(number: int) -> list[float]:
        waits, pause = [], random.Random(number)
        for _ in range(ANSWERS):
            for _ in range(POLLS_PER_ANSWER):
                time.sleep(pause.uniform(0, 2 * POLL_SECONDS))
                screen = room[number].get("api/screen").json()
            began = time.perf_counter()
            _fetch_sound(room[number], _go_on(room[number], screen))
            waits.append(1000 * (time.perf_counter() - began))
        return waits

    with ExitStack() as stack, ThreadPoolExecutor(ROOM) as pool:
        device = partial(httpx.Client, base_url=link, trust_env=False, timeout=60)
        room = [stack.enter_context(device()) for _ in range(ROOM)]
        for page in room:
            while _go_on(page)["title"] != "Teach the robot":
                pass
            _go_on(page)
        cpu_before, began = _server_cpu(), time.perf_counter()
        waits = sorted(wait for waits in pool.map(take_part, range(ROOM)) for wait in waits)
        load = (_server_cpu() - cpu_before) / (time.perf_counter() - began)
        yield Row(f"the server's CPU, {ROOM} participants", "page", 100 * load, "% of a core")
        slow = waits[int(0.95 * len(waits))]
        work = f"answer to next sound, {ROOM} participants, 95th percentile"
        yield Row(work, "page", slow, "ms", at_most=INSTANT_MS)
        yield Row(
            f"{ROOM} answers in one instant",
            "page",
            median_ms(lambda: [*pool.map(_go_on, room)]),
            "ms",
        )


def _server_cpu() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def _answering(page: httpx.Client, case: str) -> Row:
    screens = [page.get("api/screen").json()]
    taken = median_ms(lambda: screens.append(_go_on(page, screens[-1])), ANSWERS)
    return Row(f"answer to next question, {case}", "page", taken, "ms", at_most=INSTANT_MS)


def _fetch_sound(page: httpx.Client, screen: Any) -> None:
    page.get("api/sound", params={"key": screen["id"]}).raise_for_status()


def _go_on(page: httpx.Client, screen: Any = None) -> Any:
    """Take the first of every choice, and press the last button."""
    screen = screen or page.get("api/screen").json()
    action = {
        "screen": screen["id"],
        "name": screen["buttons"][-1]["action"],
        "state": screen["choices"][0]["state"] if screen["choices"] else None,
        "confidence": 8,
        "replies": {item["id"]: item["choices"][0] for item in screen["items"] if item["choices"]},
    }
    response = page.post("api/action", json=action)
    if response.is_error:
        raise RuntimeError(response.text)
    return response.json()


@contextmanager
def _serving(folder: Path, *arguments: str) -> Iterator[tuple[httpx.Client, float]]:
    """A client of the command's page, and the milliseconds until its first screen."""
    command, env = [PROGRAM, *arguments, "--port=0"], os.environ | {"XDG_DATA_HOME": str(folder)}
    pipes: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    start = time.perf_counter()
    with subprocess.Popen(command, env=env, **pipes) as server:
        try:
            link = server.stdout.readline().strip()
            with httpx.Client(base_url=link, trust_env=False, timeout=60) as page:
                page.get("api/screen").raise_for_status()
                yield page, 1000 * (time.perf_counter() - start)
        finally:
            server.terminate()
