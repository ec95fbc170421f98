"""The guide in simulated time, behind the real pipeline: what starts it, and what does not.

    python -m benchmarks.guide DATA

DATA holds `moving_arm`. The scenes are played on the MuJoCo base. The force that starts it is
measured on real runs that the filter was not trained on, beside a plain admittance controller.
"""

import argparse
import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import yaml

from benchmarks.touch.data import UNTOUCHED, load
from force_language.contacts import Detector
from force_language.motion.admittance import Admittance, effort_of
from force_language.motion.guidance import Guide, GuideSettings
from force_language.samples import Samples
from force_language.simulation.closed_loop import ClosedLoop
from force_language.simulation.hand import PATHS, Hand, Walk
from force_language.simulation.robot import PERIOD, SimulatedRobot
from nonverbal_common.arrays import Array

SERVO = yaml.safe_load((Path(__file__).parents[1] / "config/guide/servo.yaml").read_text())
ARM = GuideSettings(**SERVO["/**/guide"]["ros__parameters"])
FORCES = np.arange(1.0, 10.1, 0.25)
PUSH_SAMPLES = 150


def hand(newtons: float, t: Array | float, rise: float = 0.3) -> Array:
    """A push that sways by 6%."""
    return newtons * np.clip(t / rise, 0, 1) * (1 + 0.06 * np.sin(4 * t))


def on_open_floor(seed: int = 0, delay: float = 0.0, bag_mass: float = 0.0) -> ClosedLoop:
    return ClosedLoop(SimulatedRobot(seed, walls=False, bag_mass=bag_mass), delay)


def furthest(rows: Array) -> float:
    return float(np.linalg.norm(rows[:, 2:] - rows[0, 2:], axis=1).max())


def starts() -> Iterator[tuple[str, str]]:
    for newtons, rise in [(10, 0.5), (20, 0.2), (10, 0.001)]:
        delays = []
        for seed in range(8):
            loop = on_open_floor(seed)
            loop.run(seed * PERIOD)  # out of step with the filter's frames
            rows = loop.run(1, lambda t, n=newtons, r=rise: hand(n, t + PERIOD / 2, r))
            first = np.flatnonzero(rows[:, 0]).min(initial=len(rows))
            delays.append((first + 1) * PERIOD - 5 / newtons * rise)
        yield f"{newtons} N within {rise:.1f} s", f"starts {max(delays):.2f} s after 5 N, at worst"
    for newtons in (2, 20):
        loop = on_open_floor()
        speed = loop.run(15, lambda t, n=newtons: hand(n, t))[-300:, 0].mean()
        backward = abs(loop.run(3)[:, 0].clip(max=0).sum()) * PERIOD
        yield f"{newtons} N for 15 s", f"{speed:.3f} m/s; let go, backs up {backward:.3f} m"


def stops() -> Iterator[tuple[str, str]]:
    """From full speed, with 20 ms more for the topics."""
    taps = {
        "a double tap": lambda t: 38 + 20 * math.sin(math.pi * min(t % 0.25 / 0.05, 1)),
        "a double tap of square pulses": lambda t: 38 + 20 * (t % 0.25 < 0.05),
    }
    for cause in ("letting go", "a message on stop", "stale input", *taps):
        loop = on_open_floor(delay=0.02)
        loop.run(2, lambda t: hand(38, t))
        if cause in taps:
            loop.run(0.3, taps[cause])
        elif cause == "a message on stop":
            loop.guide.stop(cause, loop.robot.time)
        loop.sensing = cause != "stale input"
        rows = loop.run(2, lambda t, on=cause != "letting go": on * hand(38, t + 2))
        # A hand that goes on pushing this hard slides the base even once its wheels are held.
        took = (np.flatnonzero(rows[:, 0]).max() + 2) * PERIOD
        yield cause, f"zero after {took:.2f} s; {furthest(rows[:60]):.3f} m gone at 0.6 s"


def walks() -> Iterator[tuple[str, str]]:
    for name, path_from in PATHS.items():
        loop = ClosedLoop(robot := SimulatedRobot(), delay=0.05)
        robot.lead(Walk(path := path_from(robot.grip), Hand(robot.grip)))
        while robot.walk and robot.time < 90:
            loop.run(1)
        loop.run(1)
        said = ", ".join(utterance.description.phrase for utterance in loop.said)
        yield name, f"ends {math.dist(robot.grip, path[-1]):.2f} m from the goal; says {said}"


def disturbances() -> Iterator[tuple[str, str]]:
    for lasts in (0.02, 0.05, 0.1):
        rows = on_open_floor().run(
            8, lambda t, s=lasts: 30 * math.sin(math.pi * min(t % 0.73 / s, 1))
        )
        yield f"11 taps of 30 N, {lasts} s", f"{np.count_nonzero(rows[:, 0])} commands"
    for kilograms, degrees, knock in [(0, 8, 0), (3, 8, 0), (1, 0, 3), (3, 0, 2), (3, -8, 2)]:
        loop = on_open_floor(bag_mass=kilograms)
        loop.robot.set_slope(math.radians(degrees))
        if knock:
            loop.robot.swing_bag(knock, knock / 2)
        rows = loop.run(20)
        scene = f"a bag of {kilograms} kg knocked to {knock} rad/s, on {degrees}°"
        yield scene, f"moves {furthest(rows):.2f} m at most"
    loop = on_open_floor(bag_mass=3)
    loop.run(4, lambda t: hand(30, t))
    yield "let go with a bag of 3 kg", f"ends within {furthest(loop.run(15)):.2f} m"
    for newtons in (5, 20, 50):
        wrenches = np.random.default_rng(0).normal(0, [0.25] * 3 + [0.01] * 3, (1200, 6))
        wrenches[:, 2] -= newtons * np.clip(np.arange(-300, 900) / 30, 0, 1)
        moved = np.linalg.norm(ours(wrenches).sum(axis=0)) * PERIOD
        yield f"a load of {newtons} N on an arm", f"is driven {100 * moved:.1f} cm"


def stability() -> Iterator[tuple[str, str]]:
    links = [(100, 0.05), (300, 0.05), (1000, 0.05), (5000, 0.05), (1000, 0.15), (1000, 0.3)]
    for stiffness, delay in links:
        loop = on_open_floor(delay=delay)
        loop.robot.hand = Hand(loop.robot.grip + np.array([0.15, 0.05]), stiffness, damping=30)
        seconds, factor = [], 1.0
        for _ in range(20):
            seconds.append(loop.run(1))
            factor = max(factor, loop.guide.law.damping.max() / loop.guide.settings.damping)
        speeds = abs(np.concatenate(seconds)[:, :2] * [1, 0.5]).max(axis=1)
        settled = np.flatnonzero(speeds > 0.02).max() * PERIOD
        scene = f"a hand of {stiffness} N/m jumps 16 cm and holds, {delay} s of delay"
        yield scene, f"still after {settled:.1f} s, with {factor:g} times the damping"


def ours(wrenches: Array) -> Array:
    """The arm's velocities, with the filter tared as the run begins."""
    detector, guide = Detector(), Guide(ARM, now=-1.0)
    t = 1 + np.arange(len(wrenches)) * PERIOD
    detector.feed(Samples(t, t, wrenches[:, :3], wrenches[:, 3:]))
    felt = detector.human
    guide.step(-0.5)  # its second with hands off is over as the run begins
    twists = []
    for row, wrench in enumerate(felt.wrench):
        guide.feel(wrench, row * PERIOD)
        twists.append(guide.step(row * PERIOD))
    return np.array(twists)


def tared(wrenches: Array) -> Array:
    """The baseline's input: less the first half second, and averaged over 40 ms."""
    totals = np.cumsum(wrenches - wrenches[:50].mean(axis=0), axis=0)
    return (totals[4:] - totals[:-4]) / 4


def plain(wrenches: Array, deadband: float) -> Array:
    law, twists = Admittance(ARM.changed(deadband=deadband)), []
    for wrench in tared(wrenches):
        law.step(effort_of(wrench, "arm"), PERIOD)
        twists.append(law.twist)
    return np.array(twists)


def starting_forces(runs: list[Array], controller: Callable[[Array], Array]) -> list[float]:
    """For each run, the least push that moves the arm its way, in a direction drawn at random."""
    rng, found = np.random.default_rng(0), []
    for run in runs:
        direction = rng.normal(size=3)
        direction /= np.linalg.norm(direction)
        start = rng.integers(100, len(run) - PUSH_SAMPLES)  # both have their tare by then
        push = np.outer(hand(1, np.arange(PUSH_SAMPLES) * PERIOD), direction)

        def moves(newtons: float, run=run, start=start, push=push, direction=direction) -> bool:
            pushed = run[: start + PUSH_SAMPLES].copy()
            pushed[start:, :3] += newtons * push
            return controller(pushed)[start:, :3].sum(axis=0) @ direction > 0

        found.append(next(filter(moves, FORCES), math.inf))
    return found


def lightness(data: Path) -> Iterator[tuple[str, str]]:
    split = load(data, held_out=True)
    runs = [run[UNTOUCHED] for run in split.moving + split.turning]
    still = sum(not ours(run).any() for run in runs)
    peaks = sorted(np.linalg.norm(tared(run)[:, :3], axis=1).max() for run in runs)
    deadband = float(peaks[still - 1]) + 1e-6
    yield (
        "untouched runs",
        f"still in {still} of {len(runs)}; plain needs {deadband:.2f} N for that",
    )
    for name, controller in [("ours", ours), ("plain", lambda run: plain(run, deadband))]:
        forces = np.array(starting_forces(runs, controller))
        half, most = np.percentile(forces, [50, 95], method="higher")
        result = f"{half:g} N in half, {most:g} N in 95%; 2 N in {(forces <= 2).mean():.0%}"
        yield f"the force that starts {name}", result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print("| scene | result |\n|---|---|")
    for part in (starts(), stops(), walks(), disturbances(), stability(), lightness(data)):
        for scene, result in part:
            print(f"| {scene} | {result} |", flush=True)


if __name__ == "__main__":
    main()
