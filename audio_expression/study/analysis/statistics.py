"""Tests that decline, with the reason, where the data cannot carry them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linprog
from scipy.stats import sem, t, wilcoxon
from statsmodels.formula.api import logit

# With five pairs or fewer, not even a unanimous result is significant at 5%.
MIN_PARTICIPANTS = 6
SIGNIFICANCE_LEVEL = 0.05
SIGN_FLIPS = 9999


class UntestableError(Exception):
    """Its message says why."""


@dataclass(frozen=True)
class Finding:
    p: float | None
    """None where the data cannot carry the test."""
    text: str

    @property
    def significant(self) -> bool:
        return self.p is not None and self.p < SIGNIFICANCE_LEVEL

    def answer(self, if_significant: str, facts: str) -> str:
        """The sentence that answers a question."""
        otherwise = "Too early to tell" if self.p is None else "Not clearly"
        return f"{if_significant if self.significant else otherwise}: {facts} ({self.text})."


def signed_rank_test(differences: pd.Series) -> Finding:
    """Two-sided, by the normal approximation with continuity correction, as in the paper."""
    differing = differences[differences != 0]
    if reason := _too_few(len(differing), "participants whose two runs differ"):
        return Finding(None, f"no test: {reason}")
    # By position: the last argument's name changed in SciPy 1.9.
    p = wilcoxon(differing, None, "wilcox", True, "two-sided", "approx").pvalue
    return Finding(p, format_p(p))


def sign_flip_test(contrasts: np.ndarray) -> Finding:
    """A permutation test that the mean of (people, contrasts) is zero. Its least p is 0.0001."""
    if reason := _too_few(len(contrasts)):
        return Finding(None, f"no test: {reason}")
    signs = np.random.default_rng(0).choice([-1, 1], (SIGN_FLIPS + 1, len(contrasts)))
    signs[0] = 1
    sizes = ((signs @ contrasts) ** 2).sum(axis=1)
    p = np.mean(sizes >= sizes[0] - 1e-9)
    return Finding(p, format_p(p))


def paired_test(gains: pd.Series) -> Finding:
    """Of each person's gain in a share, with its mean and a Student's t interval."""
    finding = sign_flip_test(gains.to_numpy()[:, None])
    if finding.p is None:
        return finding
    mean, margin = 100 * gains.mean(), 100 * sem(gains) * t.ppf(0.975, len(gains) - 1)
    return Finding(
        finding.p,
        f"{mean:+.0f} points within a person, 95% interval {mean - margin:+.0f} to"
        f" {mean + margin:+.0f}; sign-flip test on {len(gains)} people, {finding.text}",
    )


def logistic_regression(table: pd.DataFrame, outcome: str, factors: Sequence[str]) -> Any:
    """A statsmodels model of a 0 or 1 outcome on categorical factors, each a term `C(name)`."""
    if reason := _too_few(table["participant"].nunique()):
        raise UntestableError(reason)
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


def varying(table: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """Those that are there and hold several values, and so can be factors."""
    return [name for name in columns if name in table and table[name].nunique() > 1]


def format_p(p: float) -> str:
    return f"p = {p:.2g}" if p >= 1e-15 else "p < 1e-15"


def _too_few(count: int, who: str = "participants") -> str:
    """Why there can be no test, if so."""
    if count >= MIN_PARTICIPANTS:
        return ""
    return f"too few {who} ({count}; it takes {MIN_PARTICIPANTS})"


def _separated(signed: np.ndarray) -> bool:
    """Whether some coefficients fit no row worse and one better, however far they are scaled.

    This finds quasi-complete separation too, on which a fit seems to converge.
    """
    best = linprog(
        -signed.sum(axis=0), -signed, np.zeros(len(signed)), bounds=(-1, 1), method="highs"
    )
    return bool(-best.fun > 1e-6)
