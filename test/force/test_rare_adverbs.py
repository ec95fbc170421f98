"""The process that looks up rare adverbs."""

import multiprocessing

import pytest

from force_language import Limits, load_model
from force_language.language.request import Request
from force_language.models.rare_adverbs import RareAdverbs
from nonverbal_common.errors import NonverbalError


def test_a_worker_that_dies_costs_one_refusal_and_is_replaced():
    pool, request = RareAdverbs(), Request("up", ("warily",))
    try:
        job = pool.submit("", "", request, Limits(), 100)
        (worker,) = multiprocessing.active_children()
        worker.kill()
        with pytest.raises(NonverbalError, match="language model stopped"):
            pool.result(job)
        profile = pool.result(pool.submit("", "", request, Limits(max_force=3), 100))
        assert profile.force == pytest.approx(
            load_model().generate(request, Limits(max_force=3)).force
        )
    finally:
        pool.close()
    assert not multiprocessing.active_children()
