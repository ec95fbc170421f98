"""When a contact starts and when it ends, decided step by step."""

from math import dist, hypot, inf

import numpy as np

from force_language.contacts.cleaning import MUTED, RECEIVED
from force_language.contacts.clock import LONGEST_STEP
from force_language.contacts.contact import Contact, Heading
from force_language.contacts.rest import BLOCK, SHAKE_WINDOW, ZERO, Rest, scatter, steady_shake
from force_language.contacts.settings import ContactSettings
from force_language.contacts.touch import SHORTEST, Touch, is_aftermath
from force_language.contacts.trace import Level, Trace, steps
from force_language.vocabulary import Array

STILL = steps(0.6)
"""Steps for which a force must hold still to count as a level."""
RESIDUE = 0.35
"""A level below this share of the touch's peak is what the sensor kept of it, not a press."""
MEMORY = SHAKE_WINDOW + 2 * BLOCK


class Tracker:
    def __init__(self, settings: ContactSettings, frame: str) -> None:
        self.settings = settings
        self.frame = frame
        self.trace = Trace()
        self.rest: Rest | None = None
        self.touch: Touch | None = None
        self._step = 0
        self._quiet_since = 0
        self._blank_steps = 0
        self._resumed = 0
        self._reconsidered = 0
        self._previous: Contact | None = None
        self._found: list[Contact] = []

    def advance(self, bins: Array) -> list[Contact]:
        self.trace.extend(bins)
        self._run()
        if self.rest:
            keep = self.touch.start if self.touch and not self.touch.silent else self._step
            self.trace.forget(keep - MEMORY)
        return self._take()

    def interrupt(self) -> list[Contact]:
        """The stream has broken off. If it comes back in the same push, that stays silent."""
        if not self.rest and self.trace.end:
            self._find_rest(must=True)
            self._run()
        if self.rest:
            self._break_off(self.rest)
        return self._take()

    @property
    def heading(self) -> Heading | None:
        touch, rest = self.touch, self.rest
        if not rest or not touch or touch.silent or touch.loud < SHORTEST:
            return None
        bins = self.trace.bins(touch.start, self._step)
        if bins[MUTED].any() or rest.was(self.trace.level(self._step - 1, rest.width)):
            return None
        forces = touch.forces(self.trace, rest)
        pull = forces.sum(axis=0)
        return Heading(pull / hypot(*pull), float(bins[RECEIVED, -1])) if pull.any() else None

    @property
    def steps_to_go(self) -> float:
        """Steps that must still come before quiet can end the open contact."""
        if not (touch := self.touch) or touch.silent:
            return inf
        patience = touch.patience or steps(self.settings.quiet_time)
        return touch.last_loud + patience + 1 - self._step

    def _take(self) -> list[Contact]:
        found, self._found = self._found, []
        return found

    def _run(self) -> None:
        trace = self.trace
        while self._step < trace.end:
            step, rest = self._step, self.rest
            self._step += 1
            if not rest:
                self._find_rest(must=False)
            elif trace.is_blank(step) and hypot(*rest.level) > rest.off:
                self._bridge(rest, step)
            else:
                self._blank_steps = 0
                level = trace.level(step, rest.width)
                if self.touch:
                    self._touched(rest, self.touch, step, level)
                else:
                    self._at_rest(rest, step, level)

    def _find_rest(self, must: bool) -> None:
        self.rest = Rest.find(self.trace.forces(0, self._step), self.settings.threshold, must)
        if self.rest:
            self._rewind(0)

    def _rewind(self, step: int) -> None:
        """Goes over the past again, with a better idea of rest."""
        self._reconsidered = self._step
        self.touch = None
        self._step = self._quiet_since = max(step, self.trace.first)

    def _bridge(self, rest: Rest, step: int) -> None:
        """Exact zeros from a sensor with an offset are no reading: Franka's, at a singularity."""
        self._blank_steps += 1
        self._quiet_since = step + 1
        if self._blank_steps <= steps(LONGEST_STEP):
            self.trace.overwrite(step, self.trace.level(step - 1, 1) if step else rest.level)
        else:
            self._break_off(rest)
            self.touch = None
            rest.move(ZERO)

    def _at_rest(self, rest: Rest, step: int, level: Level) -> None:
        away = dist(level, rest.level)
        if away > rest.on:
            start, earliest = step, max(self._quiet_since, step - BLOCK)
            while start > earliest:
                start -= 1
                if dist(self.trace.level(start, rest.width), rest.level) < rest.off / 2:
                    break
            start = max(start - rest.width + 1, self.trace.first)
            self.touch = Touch(start, last_loud=step, loud=1, peak=away)
        elif step - self._quiet_since >= 2 * BLOCK + rest.width:
            # Learning lags, so that the slow start of a push is never taken for drift.
            rest.follow(self.trace.forces(self._quiet_since, self._quiet_since + BLOCK))
            self._quiet_since += BLOCK

    def _touched(self, rest: Rest, touch: Touch, step: int, level: Level) -> None:
        away = dist(level, rest.level)
        if away > rest.off:
            touch.last_loud, touch.patience = step, 0
            touch.loud += 1
            if away > touch.peak:
                touch.peak = away
        elif self._quiet_enough(rest, touch, step):
            rest.proven |= self._say(rest, touch, touch.last_loud + 2)
            self._release(step)
            return
        age = step - touch.start
        if age % 3 == 0 and age >= STILL and self._holds_still(rest, step, level):
            self._held(rest, touch, step)
        elif age % BLOCK == 0 and age >= SHAKE_WINDOW and step >= self._reconsidered:
            self._check_shake(rest, touch, step)
        if self.touch and age >= steps(self.settings.settle_time):
            self._outstayed(rest, touch, step)

    def _quiet_enough(self, rest: Rest, touch: Touch, step: int) -> bool:
        quiet, shortest = step - touch.last_loud, steps(self.settings.quiet_time)
        if quiet < shortest:
            return False
        if not touch.patience:
            done = touch.silent or touch.looks_complete(self.trace, rest)
            touch.patience = shortest if done else steps(self.settings.pause_time)
        return quiet >= touch.patience

    def _holds_still(self, rest: Rest, step: int, level: Level) -> bool:
        """Stiller than a hand: no more ripple than the sensor has at rest."""
        for back in (STILL - 1, STILL // 2):
            if dist(level, self.trace.level(step - back, rest.width)) > rest.off:
                return False
        levels = [self.trace.level(step - back, rest.width) for back in range(STILL)]
        mean, ripple = scatter(np.array(levels))
        limit = 1.25 * rest.ripple + 0.06 * self.settings.threshold
        return ripple < limit and dist(mean, rest.level) > rest.off / 2

    def _held(self, rest: Rest, touch: Touch, step: int) -> None:
        """The force holds still away from rest: a press, or rest itself has moved."""
        since = step + 1 - STILL
        level = self._recent_level(rest, step)
        away = dist(level, rest.level)
        if rest.was(level) and touch.peak < 1.5 * away + rest.on:
            self._release(step)
        elif away < RESIDUE * touch.peak or rest.was(level):
            if away < rest.off:
                return
            self._say(rest, touch, since)
            self._release(step)
        elif touch.plateau and dist(level, touch.plateau[1]) < rest.off:
            if not self._pushed_since(rest, touch.plateau, step):
                touch.plateau = (step, touch.plateau[1])
                return
            # No hand comes back to the very same force: that level was rest, and this a push on it.
            self._say_step(rest, touch, touch.plateau[0], level)
            self._rewind(touch.plateau[0])
        else:
            if not touch.plateau or not self._pushed_since(rest, touch.plateau, step):
                touch.plateau = (step, level)
            return
        rest.move(level)

    def _pushed_since(self, rest: Rest, plateau: tuple[int, Level], step: int) -> bool:
        levels = (self.trace.level(k, rest.width) for k in range(plateau[0], step))
        return any(dist(level, plateau[1]) > 3 * rest.on for level in levels)

    def _recent_level(self, rest: Rest, step: int) -> Level:
        levels = [self.trace.level(step - back, rest.width) for back in range(STILL)]
        return scatter(np.array(levels))[0]

    def _check_shake(self, rest: Rest, touch: Touch, step: int) -> None:
        """A gait or a motor that has started is noise from now on, and was so from its start."""
        forces = self.trace.forces(step + 1 - SHAKE_WINDOW, step + 1)
        level, noise = scatter(forces)
        near = dist(level, rest.level) < max(noise, rest.off)
        if near and noise > 1.2 * rest.noise and steady_shake(forces):
            rest.shake(level, noise)
            if touch.silent:
                self._release(step)
            else:
                self._rewind(touch.start)

    def _outstayed(self, rest: Rest, touch: Touch, step: int) -> None:
        level = self._recent_level(rest, step)
        self._say_step(rest, touch, step + 1, level)
        overdue = step - touch.start >= 2 * steps(self.settings.settle_time)
        if overdue or self._holds_still(rest, step, level):
            self._release(step)
            rest.move(level)

    def _say_step(self, rest: Rest, touch: Touch, end: int, level: Level) -> None:
        """A level that stays gets one phrase, unless the rest before it is in doubt."""
        unloaded = not rest.proven and (hypot(*level) < hypot(*rest.level) or not any(rest.level))
        touch.silent |= unloaded or touch.start <= self._resumed + BLOCK
        self._say(rest, touch, end)

    def _break_off(self, rest: Rest) -> None:
        self._resumed = self._quiet_since = self._step
        if touch := self.touch:
            level = self.trace.level(self._step - 1, rest.width)
            pressing = touch.last_loud + self._blank_steps >= self._step - 2
            touch.silent |= rest.was(level) and touch.peak < 1.5 * dist(level, rest.level) + rest.on
            self._say(rest, touch, touch.last_loud + 2, cut_short=pressing)

    def _say(self, rest: Rest, touch: Touch, end: int, cut_short: bool = False) -> bool:
        if touch.silent:
            return False
        touch.silent = True
        end = min(end if cut_short else end - rest.width + 1, self._step)
        contact = touch.cut(self.trace, rest, max(end, touch.start + 1), self.frame, cut_short)
        if not contact or not touch.is_push(contact, rest, self.settings):
            return False
        if self._previous and is_aftermath(contact, self._previous, self.settings):
            return False
        self._previous = contact
        self._found.append(contact)
        return True

    def _release(self, step: int) -> None:
        self.touch = None
        self._quiet_since = step + 1
