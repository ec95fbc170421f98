"""Force streams built by hand, and what the detector makes of them."""

from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

from force_language.contacts import Detector
from force_language.samples import Samples
from force_language.simulation.streams import EPOCH, simulate_push
from force_language.vocabulary import Phrase, nearest_direction, unit_vector

OFFSET = np.array([12.0, -31.0, 24.0])


class Scene:
    """A resting sensor, to which a test adds what happens."""

    def __init__(self, seconds, *, rate_hz=200, noise=0.1, offset=OFFSET, seed=0):
        self.rng = np.random.default_rng(seed)
        self.rate_hz = rate_hz
        self.t = np.arange(round(seconds * rate_hz)) / rate_hz
        self.force = offset + self.rng.normal(0, noise, (len(self.t), 3))

    def during(self, start, end):
        return (self.t >= start) & (self.t < end)

    def push(self, start, direction, modifier=""):
        push = simulate_push(Phrase(modifier, direction), self.rng, self.rate_hz)
        room = self.force[round(start * self.rate_hz) :][: len(push)]
        room += push[: len(room)]
        return self

    def hold(self, start, end, direction, newtons, ramp=0.1, sway=0.06):
        """A hand, which sways by this share of its force."""
        share = np.clip((self.t - start) / ramp, 0, 1) - np.clip((self.t - end) / ramp, 0, 1)
        share *= 1 + sway * np.sin(np.outer(self.t + 1, [2.1, 4.7, 7.3])) @ [1, 0.8, 0.5]
        self.force += np.outer(share, newtons * unit_vector(direction))
        return self

    def load(self, start, end, direction, newtons, ramp=0.1):
        """A force that is dead still."""
        return self.hold(start, end, direction, newtons, ramp, sway=0)

    def trot(self, start, end, newtons, hz=2.0):
        phase = 2 * np.pi * hz * (self.t - start)
        shake = np.column_stack([0.4 * np.sin(phase + 1), 0.2 * np.sin(2 * phase), np.sin(phase)])
        self.force += newtons * shake * self.during(start, end)[:, None]
        return self

    def samples(self, **changes):
        return replace(Samples(EPOCH + self.t, EPOCH + self.t, self.force), **changes)

    def heard(self, **changes):
        return directions(contacts(self.samples(**changes)))


def wandering(scene, newtons, seconds, until=np.inf):
    """Adds noise of this size on each axis, which forgets its past in this time."""
    kept = np.exp(-1 / (seconds * scene.rate_hz))
    white = scene.rng.normal(0, newtons * np.sqrt(1 - kept**2), scene.force.shape)
    scene.force += lfilter([1], [1, -kept], white * scene.during(0, until)[:, None], axis=0)
    return scene


def contacts(samples, chunk=997, settings=None):
    detector = Detector(settings)
    return [
        found for part in samples.chunks(chunk) for found in detector.feed(part)
    ] + detector.finish()


def directions(found):
    return [nearest_direction(contact.impulse) for contact in found]


def assert_same(found, expected, seconds=1e-5, newton_seconds=1e-3):
    assert directions(found) == directions(expected)
    for one, other in zip(found, expected, strict=True):
        assert one.cut_short == other.cut_short
        np.testing.assert_allclose(
            [one.start, one.end], [other.start, other.end], atol=seconds, rtol=0
        )
        np.testing.assert_allclose(one.impulse, other.impulse, atol=newton_seconds, rtol=0)
