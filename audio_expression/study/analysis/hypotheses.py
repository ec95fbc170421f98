"""H1, H2 and H3 of Roy et al., each from a study's tables to a section of the report."""

import numpy as np
import pandas as pd

from audio_expression.sound import PARAMETERS
from audio_expression.study.analysis import plots
from audio_expression.study.analysis.report import Section
from audio_expression.study.analysis.statistics import (
    UntestableError,
    logistic_regression,
    signed_rank_p,
)
from audio_expression.study.tables import PHASES, StudyTables

RUN = ["participant", "init"]


def analyse(study: StudyTables) -> list[Section]:
    return [recognition(study.recognition), steps(study), final_sounds(study.final_values)]


def recognition(trials: pd.DataFrame) -> Section:
    title = "H1. Are states recognised better after learning?"
    full = len(PHASES) * trials["state"].nunique() * trials["voice"].nunique()
    sizes = trials["participant"].map(trials["participant"].value_counts())
    finished = trials[(sizes == full)].copy()
    lines = [_taking_part(finished, trials, "answered every trial before and after learning")]
    if len(finished) < len(trials):
        states, voices = (", ".join(trials[name].unique()) for name in ("state", "voice"))
        lines.append(f"That takes {full} answers: {states}, in the voices {voices}.")
    if finished.empty:
        return Section(title, lines)
    meant, heard = (finished[name].map(str.casefold) for name in ("state", "answer"))
    finished["correct"] = meant == heard
    finished["after"] = (finished["phase"] == "after").astype(int)
    for phase in PHASES:
        correct = finished.loc[finished["phase"] == phase, "correct"]
        lines.append(
            f"Correct {phase} learning: {correct.sum()}/{len(correct)} ({correct.mean():.0%})."
        )

    factors = _varying(finished, ["state", "order", "voice"])
    if "order" not in factors:
        lines.append("Only one order occurs, so its effect is not tested.")
    try:
        fit = logistic_regression(finished, "correct", ["after", *factors])
        term = "C(after)[T.1]"
        low, high = np.exp(fit.conf_int().loc[term])
        lines += [
            f"Logistic regression of correct ~ {' + '.join(['phase', *factors])}: odds ratio"
            f" {np.exp(fit.params[term]):.3f} (95% interval {low:.2f} to {high:.2f}),"
            f" {_p(fit.pvalues[term])}.",
            "As in the paper, answers count as independent, and nothing controls for practice.",
        ]
    except UntestableError as reason:
        lines.append(f"No test: {reason}.")
    return Section(title, lines, plots.before_and_after(finished))


def steps(study: StudyTables) -> Section:
    title = "H2. Does one learner need fewer steps?"
    ended = study.steps.merge(study.final_values[RUN].drop_duplicates(), on=RUN)
    runs = ended.groupby(["order", *RUN]).size()
    if (learners := ended["init"].nunique()) != 2:
        return Section(title, [f"No test: it takes finished runs of 2 learners, not {learners}."])
    pairs = runs.unstack().dropna()
    pairs = pairs[pairs.mean().sort_values(ascending=False).index]
    lines = [_taking_part(pairs.reset_index(), study.steps, "finished both learning runs")]
    if pairs.empty:
        return Section(title, lines)
    lines.append("Mean steps and Wilcoxon signed-rank test (normal approximation, corrected):")
    orders = {f"Order {order}": group for order, group in pairs.groupby("order")}
    for name, group in (orders | ({"All orders": pairs} if len(orders) > 1 else {})).items():
        try:
            test = f", {_p(signed_rank_p(group.iloc[:, 0] - group.iloc[:, 1]))}"
        except UntestableError as reason:
            test = f". No test: {reason}"
        means = " against ".join(f"{learner} {mean:.2f}" for learner, mean in group.mean().items())
        lines.append(f"{name}, n = {len(group)}: {means}{test}.")
    if len(orders) == 1:
        lines.append("Only one order occurs, so the learner cannot be told apart from practice.")
    return Section(title, lines, plots.steps_by_order(orders))


def final_sounds(values: pd.DataFrame) -> Section:
    title = "H3. Which sound parameters carry the meaning?"
    if values.empty:
        return Section(title, ["No test: no learning run has finished."])
    lines = [f"Finished runs: {len(values[RUN].drop_duplicates())}."]
    parameters = _varying(values, [name for name in PARAMETERS if name in values])
    factors = parameters + _varying(values, ["state", "init"])
    try:
        fit = logistic_regression(values.assign(positive=values["q"] > 0), "positive", factors)
        tests = fit.wald_test_terms(scalar=True).table
        lines.append(f"Logistic regression of (q > 0) ~ {' + '.join(factors)}, with Wald tests:")
        for name in factors:
            chi2, p, freedom = tests.loc[f"C({name})", ["statistic", "pvalue", "df_constraint"]]
            lines.append(f"{name}: chi2({freedom:.0f}) = {chi2:.2f}, {_p(p)}.")
        lines.append(
            "As in the paper, values count as independent and there is no state x parameter term,"
            " so a parameter whose levels each mean another state can show no effect. The"
            " heatmaps show which level goes with which state."
        )
    except UntestableError as reason:
        lines.append(f"No test: {reason}.")
    if summed := parameters[plots.HEATMAP_AXES :]:
        lines.append(f"The heatmaps add up the levels of {', '.join(summed)}.")

    tables = [values[name] for name in (*RUN, "state")]
    highest = values["q"] == values["q"].groupby(tables).transform("max")
    chosen = values.assign(people=highest / highest.groupby(tables).transform("sum"))
    return Section(title, lines, plots.heatmaps(chosen, parameters))


def _p(value: float) -> str:
    return f"p = {value:.2g}" if value >= 1e-15 else "p < 1e-15"


def _varying(table: pd.DataFrame, names: list[str]) -> list[str]:
    return [name for name in names if table[name].nunique() > 1]


def _taking_part(kept: pd.DataFrame, everyone: pd.DataFrame, condition: str) -> str:
    count, began = kept["participant"].nunique(), everyone["participant"].nunique()
    ending = "" if count == began else " The others are left out."
    return f"{count} of {began} participants {condition}.{ending if count else ' No test.'}"
