"""When a contact starts and when it ends, decided step by step."""

from math import dist, hypot, inf

from force_language.contacts import doubt
from force_language.contacts.clock import LONGEST_STEP
from force_language.contacts.contact import Contact
from force_language.contacts.cutting import cut
from force_language.contacts.rest import BLOCK, SHAKE_WINDOW, ZERO, Rest, scatter, steady_shake
from force_language.contacts.settings import ContactSettings
from force_language.contacts.sieve import goes_somewhere, is_aftermath, is_remainder
from force_language.contacts.stillness import STILL, pushed_since, recent, still_level
from force_language.contacts.touch import SHORTEST, Touch
from force_language.contacts.trace import Level, Trace, steps
from nonverbal_common.arrays import Array

RESIDUE = 0.35
"""A level below this share of a touch's peak is what the sensor kept of it, and not a press."""
LONG_HOLD = steps(5)
"""A level that has stayed this long when the stream stops is judged as a step, not a push."""
MEMORY = SHAKE_WINDOW + 2 * BLOCK
JUDGED_EVERY = 3
"""Steps between two looks at whether a touch holds still."""


class Tracker:
    """No decision looks past the step that it is made at, so chunks cannot change one."""

    def __init__(self, settings: ContactSettings, frame: str) -> None:
        self.settings = settings
        self.trace = Trace(frame)
        self.rest: Rest | None = None
        self.touch: Touch | None = None
        self._step = 0
        """The next step to decide on."""
        self._quiet_since = 0
        """The first step of rest that nothing has been learned from."""
        self._blank_steps = 0
        self._resumed_at = 0
        """The step at which the stream began, or last came back."""
        self._rewound_from = 0
        """Steps before this one are being gone over for the second time."""
        self._previous: Contact | None = None
        self._found: list[Contact] = []

    def advance(self, bins: Array) -> list[Contact]:
        self.trace.extend(bins)
        self._run()
        if self.rest:
            oldest = min(self._quiet_since, self.touch.start if self.touch else self._step)
            self.trace.forget(oldest - MEMORY)
        return self._take()

    def interrupt(self) -> list[Contact]:
        """The stream has broken off. If it comes back within the same push, that stays silent."""
        if not self.rest and self.trace.end:
            self._find_rest(must=True)
            self._run()
        if self.rest:
            self._break_off(self.rest)
        return self._take()

    @property
    def steps_to_go(self) -> float:
        """Steps that must still come before quiet can end the open contact."""
        if not (touch := self.touch) or touch.silent:
            return inf
        patience = touch.patience or steps(self.settings.quiet_time)
        return touch.last_loud + patience + 1 - self._step

    def _run(self) -> None:
        trace = self.trace
        while self._step < trace.end:
            step, rest, touch = self._step, self.rest, self.touch
            self._step += 1
            if not rest:
                self._find_rest(must=False)
            elif step in trace.blank and hypot(*rest.level) > rest.off:
                self._bridge(rest, step)
            elif step in trace.lost and (not touch or touch.is_faint(rest)):
                # A line between two noisy samples is no push, and says nothing of the noise.
                trace.overwrite(step, rest.level)
                rest.held += 1
                self._release()
            else:
                self._blank_steps = 0
                away = dist(trace.level(step, rest.width), rest.level)
                if not touch and away > rest.on:
                    touch = self.touch = Touch.noticed(trace, rest, step, self._quiet_since)
                    rest.held = max(rest.held - (step - touch.start), 0)
                if touch:
                    self._follow_touch(rest, touch, step, away)
                else:
                    rest.held += 1
                    # Learning lags, so that the slow start of a push is never taken for drift.
                    if step - self._quiet_since >= 2 * BLOCK + rest.width:
                        rest.follow(trace, self._quiet_since)
                        self._quiet_since += BLOCK
                if not step % BLOCK and step >= self._rewound_from:
                    rest.watch(trace, step)

    def _find_rest(self, must: bool) -> None:
        heard = [step not in self.trace.lost for step in range(self._step)]
        self.rest = Rest.find(
            self.trace.forces(0, self._step)[heard], self.settings.threshold, must
        )
        if self.rest:
            self._rewind(0)

    def _bridge(self, rest: Rest, step: int) -> None:
        """Exact zeros from a sensor with an offset are no reading: Franka's, at a singularity."""
        self._blank_steps += 1
        self._quiet_since = self._step
        if self._blank_steps <= steps(LONGEST_STEP):
            self.trace.overwrite(step, self.trace.level(step - 1, 1) if self.touch else rest.level)
        else:
            self._break_off(rest)
            self.touch = Touch(step, last_loud=step, silent=True)
            rest.move(ZERO)
            rest.proven = False

    def _follow_touch(self, rest: Rest, touch: Touch, step: int, away: float) -> None:
        """A touch ends by going quiet, by settling elsewhere, by proving a shake, or by staying."""
        if away > rest.off:
            touch.last_loud, touch.patience = step, 0
            touch.loud += 1
            if away > touch.peak:
                touch.peak = away
        elif self._quiet_enough(rest, touch, step):
            self._went_quiet(rest, touch)
            return
        age = step - touch.start
        if age % JUDGED_EVERY or age < STILL:
            return
        if level := still_level(self.trace, rest, step):
            self._held(rest, touch, step, level)
        elif age % BLOCK == 0 and age >= SHAKE_WINDOW and step >= self._rewound_from:
            self._check_shake(rest, touch)
        if self.touch and age >= steps(self.settings.settle_time):
            self._outstayed(rest, touch, step, still=level is not None)

    def _quiet_enough(self, rest: Rest, touch: Touch, step: int) -> bool:
        quiet, shortest = step - touch.last_loud, steps(self.settings.quiet_time)
        if quiet < shortest:
            return False
        if not touch.patience:
            done = touch.silent or touch.looks_complete(self.trace, rest)
            wait = shortest if done else steps(self.settings.pause_time)
            touch.patience = max(wait, doubt.quiet_to_prove(rest, touch))
        return quiet >= touch.patience

    def _went_quiet(self, rest: Rest, touch: Touch) -> None:
        faint = not touch.silent and touch.is_faint(rest)
        crest = doubt.may_be_crest(rest)
        touch.silent |= faint and crest
        said = self._say(rest, touch, touch.last_loud + 2)
        rest.proven |= said and not (faint or crest)
        if faint and not said:
            # It was noise, and leaving it out would make the sensor seem quieter than it is.
            self.touch = None
        else:
            self._release()

    def _held(self, rest: Rest, touch: Touch, step: int, level: Level) -> None:
        """The force holds still away from rest: a press, or rest itself has moved."""
        since, before = touch.plateau or (step, level)
        pushed = pushed_since(self.trace, rest, (since, before), step)
        # No hand comes back to the very same force: that was rest, and this a push on top.
        again = pushed and dist(level, before) < rest.off
        _, noise = scatter(self.trace.forces(self._step - STILL, self._step))
        if doubt.is_outranked(rest, level, noise, again):
            self.rest = Rest(level, noise, self.settings.threshold, held=STILL)
            self._rewind(since if again else self._step)
        elif again:
            self._say_step(rest, touch, since, level)
            self._rewind(since)
            rest.move(level)
        elif rest.young and touch.is_faint(rest) and dist(level, rest.level) < rest.on:
            # Rest was read off the faint end of a push.
            self._release()
            rest.move(level)
        elif rest.was(level) or self._is_residue(rest, touch, step, level):
            touch.silent |= touch.only_returned(rest, level)
            self._say(rest, touch, step + 1 - STILL)
            self._release()
            rest.move(level)
        elif not pushed:
            touch.held = max(touch.held + JUDGED_EVERY, STILL)
            touch.plateau = (step, level)

    def _is_residue(self, rest: Rest, touch: Touch, step: int, level: Level) -> bool:
        if dist(level, rest.level) >= RESIDUE * touch.peak:
            return False
        proof = doubt.quiet_to_prove(rest, touch)
        return proof <= STILL or dist(self.trace.level(step - proof, rest.width), level) < rest.off

    def _check_shake(self, rest: Rest, touch: Touch) -> None:
        """A gait or a motor that has started is noise from now on, and was so from its start."""
        forces = self.trace.forces(self._step - SHAKE_WINDOW, self._step)
        level, noise = scatter(forces)
        # Rest may have been read off the shake's crest. Otherwise a shake leaves it where it is.
        misread = not rest.proven and noise > 2 * rest.noise
        room = noise if misread else max(rest.off / 2, noise / 4)
        if dist(level, rest.level) < room and steady_shake(forces):
            rest.shake(self.trace, self._step)
            self._rewind(self._step if touch.silent else touch.start)

    def _outstayed(self, rest: Rest, touch: Touch, step: int, still: bool) -> None:
        level, _ = recent(self.trace, rest, step)
        self._say_step(rest, touch, self._step, level)
        # A hand that is still guiding the robot gets as long again to let go.
        if still or step - touch.start >= 2 * steps(self.settings.settle_time):
            self._release()
            rest.move(level)

    def _break_off(self, rest: Rest) -> None:
        if touch := self.touch:
            level = self.trace.level(touch.last_loud, rest.width)
            touch.silent |= touch.only_returned(rest, level)
            if touch.plateau and self._step - touch.start > LONG_HOLD:
                touch.silent |= doubt.may_be_unloading(rest, touch, level)
            touch.plateau = None
            pressing = touch.last_loud + self._blank_steps >= self._step - 2
            touch.silent |= doubt.is_undecided(rest, touch, self._step - touch.last_loud)
            self._say(rest, touch, touch.last_loud + 2, cut_short=pressing)
        self._resumed_at = self._quiet_since = self._step

    def _say_step(self, rest: Rest, touch: Touch, end: int, level: Level) -> None:
        """A level that stays gets one phrase, unless it is the rest before it that was wrong."""
        touch.silent |= (
            doubt.may_be_unloading(rest, touch, level) or touch.start <= self._resumed_at + BLOCK
        )
        self._say(rest, touch, end)

    def _say(self, rest: Rest, touch: Touch, end: int, cut_short: bool = False) -> bool:
        """Reports a touch, once, if it is a push."""
        silent, touch.silent = touch.silent, True
        # The threshold may have risen since it began: then it was the noise that raised it.
        if silent or touch.loud < SHORTEST or touch.peak < rest.on:
            return False
        end = min(end if cut_short else end - rest.width + 1, self._step)
        cut_short = cut_short or self._began_unseen(rest, touch.start)
        contact = cut(self.trace, rest, touch.start, max(end, touch.start + 1), cut_short)
        if not contact or not goes_somewhere(contact, rest, self.settings):
            return False
        joined = touch.start <= self._resumed_at + BLOCK or touch.start in self.trace.lost
        if joined and is_remainder(contact, opens_stream=not touch.start):
            self._previous = contact
            return False
        if self._previous and is_aftermath(contact, self._previous, self.settings):
            return False
        self._previous = contact
        self._found.append(contact)
        return True

    def _began_unseen(self, rest: Rest, start: int) -> bool:
        """Whether the stream began, or came back, with the force already on."""
        pressed = dist(self.trace.level(start, 1), rest.level) > rest.on + 2 * rest.noise
        return start in self.trace.lost or (start <= self._resumed_at and pressed)

    def _release(self) -> None:
        self.touch = None
        self._quiet_since = self._step

    def _rewind(self, step: int) -> None:
        """Goes over the past again, with a better idea of rest."""
        self._rewound_from, self._step = self._step, step
        self._release()

    def _take(self) -> list[Contact]:
        found, self._found = self._found, []
        return found
