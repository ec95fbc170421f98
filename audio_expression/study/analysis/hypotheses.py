"""A study's questions, each from its tables to a section of the report.

H1 to H3 are those of Roy et al. The paper's tests are given as it ran them, and each question is
answered from a test that takes a person, and not an answer, as its unit.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from audio_expression.sound import PARAMETERS
from audio_expression.study.analysis import plots
from audio_expression.study.analysis.report import Section
from audio_expression.study.analysis.statistics import (
    UntestableError,
    logistic_regression,
    mean_interval,
    sign_flip_p,
    signed_rank_p,
)
from audio_expression.study.tables import PHASES, StudyTables

RUN = ["participant", "init"]
SIGNIFICANT = 0.05
MAX_TIED_WINNERS = 3
STATUSES = {
    "finished": "finished",
    "left": "left and let their answers be kept",
    "erased": "left and had their answers erased",
    "in progress": "still in progress",
}


def analyse(study: StudyTables) -> list[Section]:
    trials, pairs = _complete_trials(study.recognition), _paired_steps(study)
    listen_only = "profile" in set(study.recognition.get("init", ()))
    sections = [account(study, trials, pairs), recognition(trials, listen_only=listen_only)]
    if _learners_tested(trials) == 2:
        sections.append(learners_compared(trials))
    return sections if listen_only else [*sections, steps(pairs), final_sounds(study)]


def account(study: StudyTables, trials: pd.DataFrame, pairs: pd.DataFrame) -> Section:
    tables = study.participants, study.steps, study.final_values, study.recognition
    began = len({person for table in tables for person in table["participant"]})
    answer = f"{began} people are in the tables. Without participants.csv, who left is not known."
    if len(study.participants) or not began:
        counts = dict.fromkeys(STATUSES, 0) | Counter(study.participants["status"])
        if unlisted := began - len(study.participants):
            counts["missing from participants.csv"] = unlisted
        ends = ", ".join(f"{count} {STATUSES.get(name, name)}" for name, count in counts.items())
        answer = f"{began} began: {ends}."
    lines = [
        f"Recognition is that of the {trials['participant'].nunique()} who answered every trial."
    ]
    if len(trials) < len(study.recognition):
        states, voices = (", ".join(study.recognition[c].unique()) for c in ("state", "voice"))
        lines.append(f"The trials are {states}, in the voices {voices}.")
    if len(study.steps) or len(study.final_values):
        runs = study.final_values[RUN].drop_duplicates()
        lines += [
            f"H2 uses the {len(pairs)} who finished both learning runs.",
            f"H3 uses the {len(runs)} finished runs of {runs['participant'].nunique()} people.",
        ]
    return Section("Who took part?", answer, lines)


def recognition(trials: pd.DataFrame, *, listen_only: bool) -> Section:
    title, labels = (
        ("Are the profile's sounds recognised better?", ("starting sounds", "profile's sounds"))
        if listen_only
        else ("H1. Are states recognised better after learning?", PHASES)
    )
    if trials.empty:
        return Section(title, "No test: nobody has answered every trial.")
    names = dict(zip(PHASES, labels, strict=True))
    lines = []
    for phase, label in names.items():
        correct = trials.loc[trials["phase"] == phase, "correct"]
        when = f"with the {label}" if listen_only else f"{label} learning"
        lines.append(f"Correct {when}: {correct.sum()}/{len(correct)} ({correct.mean():.0%}).")
    if _learners_tested(trials) == 2:
        lines.append("The trials after learning are those of both learners' sounds together.")
    lines += _odds_ratios(trials)
    if not listen_only:
        lines.append("Nothing controls for practice: the learned sounds are always tested last.")
        if trials["order"].nunique() == 1:
            lines.append("Only one order occurs, so its effect is not tested.")

    before, after = (_share_correct(trials, "phase")[phase] for phase in PHASES)
    p, test = _within_person(after - before)
    verdict = _verdict(p, "Yes" if after.mean() > before.mean() else "No, worse")
    answer = f"{verdict}: recognition went from {before.mean():.0%} to {after.mean():.0%} ({test})."
    return Section(title, answer, lines, figure=plots.before_and_after(trials, names))


def learners_compared(trials: pd.DataFrame) -> Section:
    shares = _highest_first(_share_correct(trials[trials["phase"] == "after"], "init"))
    (better, high), (worse, low) = shares.mean().items()
    p, test = _within_person(shares[better] - shares[worse])
    verdict = _verdict(p, f"Yes, those of {better}")
    return Section(
        "Are one learner's sounds recognised better?",
        f"{verdict}: {high:.0%} for {better} against {low:.0%} for {worse} ({test}).",
        ["Each person heard both learners' sounds, shuffled together."],
        figure=plots.paired({"": 100 * shares}, "recognised (%)"),
    )


def steps(pairs: pd.DataFrame) -> Section:
    title = "H2. Does one learner need fewer steps?"
    if pairs.empty:
        return Section(title, "No test: nobody has finished a run with each of two learners.")
    lines = ["Mean steps and Wilcoxon signed-rank test (normal approximation, corrected):"]
    orders = {f"Order {order}": group for order, group in pairs.groupby("order")}
    for name, group in (orders | ({"All orders": pairs} if len(orders) > 1 else {})).items():
        p, test = _tested(signed_rank_p, group.iloc[:, 0] - group.iloc[:, 1])
        means = " against ".join(f"{learner} {mean:.2f}" for learner, mean in group.mean().items())
        lines.append(f"{name}, n = {len(group)}: {means}, {test}.")
    lines.append("These tests already take one pair of runs from each person.")
    if len(orders) == 1:
        lines.append("Only one order occurs, so the learner cannot be told apart from practice.")

    (slower, more), (faster, fewer) = pairs.mean().items()
    verdict = _verdict(p, "Yes")  # the last test is that of everyone
    answer = f"{verdict}: {faster} took {fewer:.1f} steps and {slower} {more:.1f} ({test})."
    return Section(title, answer, lines, figure=plots.paired(orders, "steps"))


def final_sounds(study: StudyTables) -> Section:
    title = "H3. Which sound parameters carry the meaning?"
    values = study.final_values.assign(positive=study.final_values["q"] > 0)
    parameters = _varying(values, [name for name in PARAMETERS if name in values])
    if not parameters:
        return Section(title, "No test: no learning run among several sounds has finished.")

    lines = ["State x parameter terms for (q > 0), each tested by flipping whole people's signs:"]
    carriers = []
    terms = {name: _interaction(values, name) for name in parameters}
    for name, (explained, contrasts) in sorted(terms.items(), key=lambda term: -term[1][0]):
        p, test = _tested(sign_flip_p, contrasts)
        lines.append(f"state x {name}: explains {explained:.1%} of the variance, {test}.")
        if p and p < SIGNIFICANT:
            carriers.append(f"{name} ({explained:.1%} of the variance)")
    answer = f"People agree on what these mean: {', then '.join(carriers)}."
    if not carriers:
        answer = "People do not clearly agree on any." if p else f"Too early to tell ({test})."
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
    return Section(
        title, answer, lines, _winners(wins, parameters), plots.heatmaps(wins, parameters)
    )


def _complete_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """Those of the people who answered every trial, marked `correct` or not."""
    blocks = 1 + max(_learners_tested(trials), 1)
    full = blocks * trials["state"].nunique() * trials["voice"].nunique()
    trials = trials[trials["participant"].map(trials["participant"].value_counts()) == full]
    meant, heard = (trials[name].map(str.casefold) for name in ("state", "answer"))
    return trials.assign(correct=meant == heard)


def _learners_tested(trials: pd.DataFrame) -> int:
    """The most learners whose sounds any one person heard."""
    if "init" not in trials:
        return 1
    after = trials[trials["phase"] == "after"]
    return max(after.groupby("participant")["init"].nunique(), default=0)


def _paired_steps(study: StudyTables) -> pd.DataFrame:
    """A row for each person who finished a run with each of two learners, the slower one first."""
    ended = study.steps.merge(study.final_values[RUN].drop_duplicates(), on=RUN)
    if ended["init"].nunique() != 2:
        return pd.DataFrame()
    return _highest_first(ended.groupby(["order", *RUN]).size().unstack().dropna())


def _share_correct(trials: pd.DataFrame, condition: str) -> pd.DataFrame:
    return trials.groupby(["participant", condition])["correct"].mean().unstack()


def _tested(test: Callable[[Any], float], sample: object) -> tuple[float | None, str]:
    """The p-value, if the data can carry one, and the result in words."""
    try:
        return (p := test(sample)), _p(p)
    except UntestableError as reason:
        return None, f"no test: {reason}"


def _verdict(p: float | None, if_significant: str) -> str:
    if p is None:
        return "Too early to tell"
    return if_significant if p < SIGNIFICANT else "Not clearly"


def _within_person(differences: pd.Series) -> tuple[float | None, str]:
    """As `_tested`, for each person's difference in recognition."""
    p, test = _tested(sign_flip_p, differences.to_numpy()[:, None])
    if p is None:
        return p, test
    low, high = mean_interval(100 * differences)
    return p, (
        f"{100 * differences.mean():+.0f} points within a person, 95% interval {low:+.0f} to"
        f" {high:+.0f}; sign-flip test on {len(differences)} people, {test}"
    )


def _odds_ratios(trials: pd.DataFrame) -> list[str]:
    factors, term = _varying(trials, ["state", "order", "voice"]), "C(after)[T.1]"
    table = trials.assign(after=(trials["phase"] == "after").astype(int))
    try:
        model = logistic_regression(table, "correct", ["after", *factors])
    except UntestableError as reason:
        return [f"No logistic regression: {reason}."]
    people = {"groups": pd.factorize(trials["participant"])[0]}
    fits = {
        "As in the paper, with answers taken as independent": model.fit(disp=False),
        "With errors clustered by person": model.fit(
            disp=False, cov_type="cluster", cov_kwds=people, use_t=True
        ),
    }
    lines = [f"Logistic regression of correct ~ {' + '.join(['phase', *factors])}:"]
    for name, fit in fits.items():
        low, high = np.exp(fit.conf_int().loc[term])
        lines.append(
            f"{name}: odds ratio {np.exp(fit.params[term]):.3f} (95% interval {low:.2f} to"
            f" {high:.2f}), {_p(fit.pvalues[term])}."
        )
    return lines


def _interaction(values: pd.DataFrame, parameter: str) -> tuple[float, np.ndarray]:
    """The share of the variance that state x parameter explains, and each person's contrasts."""
    cells = values.groupby(["participant", "state", parameter])["positive"].mean()
    for main_effect in ("state", parameter):
        cells -= cells.groupby(["participant", main_effect]).transform("mean")
    contrasts = cells.unstack(["state", parameter]).fillna(0).to_numpy()
    variance = values["positive"].to_numpy().var()
    return (contrasts.mean(axis=0).var() / variance if variance else 0.0), contrasts


def _main_effects(values: pd.DataFrame, parameters: list[str]) -> list[str]:
    factors = parameters + _varying(values, ["state", "init"])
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
        lines.append(f"{name}: chi2({freedom:.0f}) = {chi2:.2f}, {_p(p)}.")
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


def _highest_first(columns: pd.DataFrame) -> pd.DataFrame:
    return columns[columns.mean().sort_values(ascending=False).index]


def _p(value: float) -> str:
    return f"p = {value:.2g}" if value >= 1e-15 else "p < 1e-15"


def _varying(table: pd.DataFrame, names: list[str]) -> list[str]:
    return [name for name in names if table[name].nunique() > 1]
