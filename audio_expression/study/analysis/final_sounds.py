"""H3: which parameters carry the meaning, judged from the values that the learners ended with."""

from functools import partial

import numpy as np
import pandas as pd

from audio_expression.sound import PARAMETERS
from audio_expression.study.analysis import plots
from audio_expression.study.analysis.report import Section
from audio_expression.study.analysis.statistics import (
    UntestableError,
    format_p,
    logistic_regression,
    sign_flip_test,
    varying,
)
from audio_expression.study.tables import StudyTables

RUN = ["participant", "init"]
"""The columns that name one learning run."""
MAX_TIED_WINNERS = 3


def final_sounds(study: StudyTables) -> Section:
    title = "H3. Which sound parameters carry the meaning?"
    values = study.final_values.assign(positive=study.final_values["q"] > 0)
    parameters = varying(values, PARAMETERS)
    if not parameters:
        return Section(title, "No test: no learning run among several sounds has finished.")

    answer, lines = _interactions(values, parameters)
    lines += _main_effects(values, parameters)
    if summed := parameters[plots.HEATMAP_AXES :]:
        lines.append(f"The heatmaps add up the levels of {', '.join(summed)}.")

    wins = _wins(study, parameters)
    if not wins["won"].any():
        return Section(title, answer, [*lines, "No run learned a sound."])
    lines.append(
        "The table has the sound that most runs gave each state. In brackets is the share of the"
        " runs whose sound had that level."
    )
    plot = partial(plots.heatmaps, wins, parameters)
    return Section(title, answer, lines, _winners(wins, parameters), plot)


def _interactions(values: pd.DataFrame, parameters: list[str]) -> tuple[str, list[str]]:
    """The answer, and the tests behind it."""
    lines = ["State x parameter terms for (q > 0), each tested by flipping whole people's signs:"]
    carriers = []
    terms = {name: _interaction(values, name) for name in parameters}
    for name, (explained, contrasts) in sorted(terms.items(), key=lambda term: -term[1][0]):
        finding = sign_flip_test(contrasts)
        lines.append(f"state x {name}: explains {explained:.1%} of the variance, {finding.text}.")
        if finding.significant:
            carriers.append(f"{name} ({explained:.1%} of the variance)")
    if carriers:
        return f"People agree on what these mean: {', then '.join(carriers)}.", lines
    if finding.p is None:  # every term has the same people
        return f"Too early to tell ({finding.text}).", lines
    return "People do not clearly agree on any.", lines


def _interaction(values: pd.DataFrame, parameter: str) -> tuple[float, np.ndarray]:
    """The share of the variance that state x parameter explains, and each person's contrasts."""
    cells = values.groupby(["participant", "state", parameter])["positive"].mean()
    for main_effect in ("state", parameter):
        cells -= cells.groupby(["participant", main_effect]).transform("mean")
    contrasts = cells.unstack(["state", parameter]).fillna(0).to_numpy()
    variance = values["positive"].to_numpy().var()
    return (contrasts.mean(axis=0).var() / variance if variance else 0.0), contrasts


def _main_effects(values: pd.DataFrame, parameters: list[str]) -> list[str]:
    factors = parameters + varying(values, ["state", "init"])
    try:
        fit = logistic_regression(values, "positive", factors).fit(disp=False)
    except UntestableError as reason:
        return [f"No logistic regression: {reason}."]
    lines = [
        "The paper's test takes values as independent and has no such terms, so it can miss a"
        " parameter whose levels each mean another state.",
        f"Logistic regression of (q > 0) ~ {' + '.join(factors)}, with Wald tests:",
    ]
    tests = fit.wald_test_terms(scalar=True).table
    for name in factors:
        chi2, p, freedom = tests.loc[f"C({name})", ["statistic", "pvalue", "df_constraint"]]
        lines.append(f"{name}: chi2({freedom:.0f}) = {chi2:.2f}, {format_p(p)}.")
    return lines


def _wins(study: StudyTables, parameters: list[str]) -> pd.DataFrame:
    """The final values with `won`: 1 for the sound that a run gave the state, if it learned one.

    Without a table of learned sounds, those with the highest value share the win.
    """
    values, learned, keys = study.final_values, study.learned, [*RUN, "state", *parameters]
    if len(learned):
        if "learned" in learned:
            learned = learned[learned["learned"].map(str.casefold) != "false"]
        return values.merge(learned[keys].assign(won=1.0), how="left", on=keys).fillna({"won": 0})
    tables = [values[name] for name in (*RUN, "state")]
    highest = values["q"] == values["q"].groupby(tables).transform("max")
    return values.assign(won=highest / highest.groupby(tables).transform("sum"))


def _winners(wins: pd.DataFrame, parameters: list[str]) -> pd.DataFrame:
    """Each state's winning sound, with the share of the runs that agree on each of its levels."""
    rows = []
    for state, runs in wins.groupby("state", sort=False):
        by_sound = runs.groupby(parameters)["won"].sum().round(6)
        tied = by_sound[(by_sound == by_sound.max()) & (by_sound > 0)]
        for sound in tied.head(MAX_TIED_WINNERS).reset_index().to_dict("records"):
            row = {"state": state}
            for name in parameters:
                share = runs.loc[runs[name] == sound[name], "won"].sum() / by_sound.sum()
                row[name] = f"{sound[name]} ({share:.0%})"
            rows.append(row | {"runs won": f"{sound['won']:.3g} of {by_sound.sum():.0f}"})
    return pd.DataFrame(rows)
