"""Tests that decline, with the reason, where the data cannot carry them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linprog
from scipy.stats import t, wilcoxon
from statsmodels.formula.api import logit

# With five pairs or fewer, not even a unanimous result is significant at 5%.
MIN_PARTICIPANTS = 6
SIGN_FLIPS = 9999


class UntestableError(Exception):
    """Its message says why."""


def signed_rank_p(differences: pd.Series) -> float:
    """Two-sided, by the normal approximation with continuity correction, as in the paper."""
    differing = differences[differences != 0]
    if len(differing) < MIN_PARTICIPANTS:
        raise UntestableError(
            f"too few participants whose two runs differ ({len(differing)}; it takes"
            f" {MIN_PARTICIPANTS})"
        )
    # By position: the last argument's name changed in SciPy 1.9.
    return float(wilcoxon(differing, None, "wilcox", True, "two-sided", "approx").pvalue)


def sign_flip_p(contrasts: np.ndarray) -> float:
    """A permutation test that the mean of (people, contrasts) is zero. Its least p is 0.0001."""
    _check_enough(len(contrasts))
    signs = np.random.default_rng(0).choice([-1, 1], (SIGN_FLIPS + 1, len(contrasts)))
    signs[0] = 1
    sizes = ((signs @ contrasts) ** 2).sum(axis=1)
    return float(np.mean(sizes >= sizes[0] - 1e-9))


def mean_interval(values: pd.Series) -> tuple[float, float]:
    """95%, from Student's t."""
    half_width = t.ppf(0.975, len(values) - 1) * values.std() / len(values) ** 0.5
    return values.mean() - half_width, values.mean() + half_width


def logistic_regression(table: pd.DataFrame, outcome: str, factors: Sequence[str]) -> Any:
    """A statsmodels model of a 0 or 1 outcome on categorical factors, each a term `C(name)`."""
    _check_enough(table["participant"].nunique())
    model_table = table[[outcome, *factors]].astype({outcome: float})
    formula = f"{outcome} ~ {' + '.join(f'C({name})' for name in factors) or 1}"
    model = logit(formula, model_table)
    signed = np.unique((2 * model.endog[:, None] - 1) * model.exog, axis=0)
    if np.linalg.matrix_rank(signed) < signed.shape[1]:
        raise UntestableError(f"the effects of {', '.join(factors)} cannot be told apart")
    if _separated(signed):
        raise UntestableError(
            "perfect separation. In some condition every outcome is the same, so the odds have no"
            " finite estimate"
        )
    return model


def _check_enough(people: int) -> None:
    if people < MIN_PARTICIPANTS:
        raise UntestableError(f"too few participants ({people}; it takes {MIN_PARTICIPANTS})")


def _separated(signed: np.ndarray) -> bool:
    """Whether some coefficients fit no row worse and one better, however far they are scaled.

    This finds quasi-complete separation too, on which a fit seems to converge.
    """
    best = linprog(
        -signed.sum(axis=0), -signed, np.zeros(len(signed)), bounds=(-1, 1), method="highs"
    )
    return bool(-best.fun > 1e-6)
