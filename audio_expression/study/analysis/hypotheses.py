"""A study's questions, each from its tables to a section of the report.

H1 to H3 are those of Roy et al. The paper's tests are given as it ran them, and each question is
answered from a test that takes a person, and not an answer, as its unit.
"""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from audio_expression.study.analysis import plots
from audio_expression.study.analysis.final_sounds import RUN, final_sounds
from audio_expression.study.analysis.report import Section
from audio_expression.study.analysis.statistics import (
    UntestableError,
    format_p,
    logistic_regression,
    paired_test,
    signed_rank_test,
    varying,
)
from audio_expression.study.tables import PHASES, StudyTables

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
    answer = paired_test(after - before).answer(
        "Yes" if after.mean() > before.mean() else "No, worse",
        f"recognition went from {before.mean():.0%} to {after.mean():.0%}",
    )
    return Section(title, answer, lines, plot=partial(plots.before_and_after, trials, names))


def learners_compared(trials: pd.DataFrame) -> Section:
    shares = _highest_first(_share_correct(trials[trials["phase"] == "after"], "init"))
    (better, high), (worse, low) = shares.mean().items()
    answer = paired_test(shares[better] - shares[worse]).answer(
        f"Yes, those of {better}", f"{high:.0%} for {better} against {low:.0%} for {worse}"
    )
    return Section(
        "Are one learner's sounds recognised better?",
        answer,
        ["Each person heard both learners' sounds, shuffled together."],
        plot=partial(plots.paired, {"": 100 * shares}, "recognised (%)"),
    )


def steps(pairs: pd.DataFrame) -> Section:
    title = "H2. Does one learner need fewer steps?"
    if pairs.empty:
        return Section(title, "No test: nobody has finished a run with each of two learners.")
    lines = ["Mean steps and Wilcoxon signed-rank test (normal approximation, corrected):"]
    orders = {f"Order {order}": group for order, group in pairs.groupby("order")}
    for name, group in (orders | ({"All orders": pairs} if len(orders) > 1 else {})).items():
        finding = signed_rank_test(group.iloc[:, 0] - group.iloc[:, 1])
        means = " against ".join(f"{learner} {mean:.2f}" for learner, mean in group.mean().items())
        lines.append(f"{name}, n = {len(group)}: {means}, {finding.text}.")
    lines.append("These tests already take one pair of runs from each person.")
    if len(orders) == 1:
        lines.append("Only one order occurs, so the learner cannot be told apart from practice.")

    (slower, more), (faster, fewer) = pairs.mean().items()
    # The last finding is that of everyone.
    answer = finding.answer("Yes", f"{faster} took {fewer:.1f} steps and {slower} {more:.1f}")
    return Section(title, answer, lines, plot=partial(plots.paired, orders, "steps"))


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


def _odds_ratios(trials: pd.DataFrame) -> list[str]:
    factors, term = varying(trials, ["state", "order", "voice"]), "C(after)[T.1]"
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
            f" {high:.2f}), {format_p(fit.pvalues[term])}."
        )
    return lines


def _highest_first(columns: pd.DataFrame) -> pd.DataFrame:
    return columns[columns.mean().sort_values(ascending=False).index]
