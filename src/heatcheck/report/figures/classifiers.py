"""Figures with a panel for each classifier."""

import textwrap
from collections.abc import Iterator
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import precision_recall_curve, roc_curve

from heatcheck.metrics.calibration import confidence_bins
from heatcheck.metrics.classification import TITLES, Evaluation
from heatcheck.report import style
from heatcheck.report.figures.scores import bars
from heatcheck.report.results import Results
from heatcheck.report.table import Interval, text
from heatcheck.report.tables.thresholds import operating_points
from heatcheck.study.outputs import Figure as Spec
from heatcheck.study.runs import Run

_FEWEST_IN_BIN = 5


def _columns(runs: list[Run]) -> int:
    return 3 if len(runs) in (3, 5, 6, 9) else 4


def _title(results: Results, run: Run) -> str:
    return "\n".join(textwrap.fill(line, 24) for line in results.variant_title(run, "\n").splitlines())


def _titled(results: Results, runs: list[Run], axes: list[Axes]) -> Iterator[tuple[Axes, Run]]:
    for panel, run in zip(axes, runs, strict=True):
        panel.set_title(_title(results, run))
        yield panel, run


def _unit_square(panel: Axes, x: str, y: str) -> None:
    panel.plot([0, 1], [0, 1], color=style.GREY, linestyle=":", linewidth=0.8)
    panel.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel=x, ylabel=y, aspect="equal")
    panel.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])


def learning(results: Results, spec: Spec) -> Figure:
    runs = [run._replace(on="") for run in results.classifiers(spec) if run.on == spec.on]
    figure, axes = style.panels(2 * len(runs), 4, aspect=0.95, margin=0.5)
    for pair, run in zip(zip(axes[::2], axes[1::2], strict=True), runs, strict=True):
        for panel, column in zip(pair, ("accuracy", "loss"), strict=True):
            for fold, history in enumerate(results.history(run)):
                hidden = "_" * bool(fold)  # Such a label stays out of the legend.
                for index, curve in enumerate((column, f"val_{column}")):
                    look: dict = {"color": f"C{index}", "markersize": 2, "linewidth": 0.8}
                    panel.plot(history.epoch, history[curve], ".-", label=hidden + curve, **look)
                panel.axvline(
                    history.epoch[history.kept].item(), color=style.GREY, linestyle=":", label=f"{hidden}kept"
                )
            panel.set(xlabel="Epoch", ylabel=column.capitalize(), title=_title(results, run))
            panel.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    style.legend(figure, axes[0], ["Training", "Validation", "Epoch kept"])
    return figure


def per_class(results: Results, spec: Spec) -> Figure:
    runs = results.classifiers(spec)
    metrics = ("precision", "recall", "f1")
    figure, axes = style.panels(len(runs), 2, aspect=0.7, margin=0.5)
    for panel, run in zip(axes, runs, strict=True):
        evaluation, classes = results.evaluation(run), results.labels(run)
        bars(
            panel,
            {m: [Interval.of(evaluation.estimate(m, i)) for i in range(len(classes))] for m in metrics},
            classes,
        )
        mcc = text(Interval.of(evaluation.estimate("mcc")))
        panel.set(ylim=(0, 1.02), ylabel="Score", title=f"{results.variant_title(run)}: MCC {mcc}")
    style.legend(figure, axes[0], [TITLES[metric] for metric in metrics])
    return figure


def confusion(results: Results, spec: Spec) -> Figure:
    runs = results.classifiers(spec)
    columns = _columns(runs)
    figure, axes = style.panels(len(runs), columns, aspect=0.97, margin=1.0)
    for index, (panel, run) in enumerate(_titled(results, runs, axes)):
        counts, classes = results.evaluation(run).confusions[0], results.labels(run)
        shares = counts / counts.sum(axis=1, keepdims=True)
        panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            panel.text(column, row, f"{count:.0f}", ha="center", va="center", color=colour, fontsize=7)
        mixed = any(results.labels(other) != classes for other in runs)
        panel.set(xticks=[], yticks=[], frame_on=False)
        if mixed or index % columns == 0:
            panel.set_yticks(range(len(classes)), classes, fontsize=7)
            panel.set_ylabel("True class")
        if mixed or index >= len(runs) - columns:
            panel.set_xticks(range(len(classes)), classes, rotation=40, ha="right", fontsize=7)
            panel.set_xlabel("Predicted class")
    return figure


def roc(results: Results, spec: Spec) -> Figure:
    runs = results.classifiers(spec)
    figure, axes = style.panels(len(runs), _columns(runs), aspect=1.08, margin=0.6)
    labels = list(dict.fromkeys(label for run in runs for label in results.labels(run)))
    for panel, run in _titled(results, runs, axes):
        evaluation = results.evaluation(run)
        for index, label in enumerate(results.labels(run)):
            false, true, _ = roc_curve(evaluation.truth == index, evaluation.probabilities[:, index])
            panel.plot(false, true, color=f"C{labels.index(label)}")
        _unit_square(panel, "1 - specificity", "Sensitivity")
        area = text(Interval.of(evaluation.estimate("auc"))).replace(" ", "\n", 1)
        panel.text(1, 0.03, f"AUC {area}", ha="right", fontsize=7)
    for index in range(len(labels)):
        axes[0].plot([], [], color=f"C{index}", label="class")
    style.legend(figure, axes[0], labels)
    return figure


def precision_recall(results: Results, spec: Spec) -> Figure:
    runs = results.classifiers(spec)
    figure, axes = style.panels(len(runs), _columns(runs), aspect=1.08, margin=0.6)
    for panel, run in _titled(results, runs, axes):
        evaluation, labels = results.evaluation(run, "test", True), results.labels(run)
        for point in operating_points(results, run):
            index = labels.index(point.label)
            look: dict = {"color": f"C{index}"}
            precision, recall, _ = precision_recall_curve(
                evaluation.truth == index, evaluation.probabilities[:, index]
            )
            panel.step(
                recall,
                precision,
                where="post",
                label=f"{point.label}: {point.average_precision.value:.2f}",
                **look,
            )
            panel.axhline(point.share, linestyle=":", linewidth=0.8, **look)
            panel.plot(point.sensitivity.value, point.precision.value, "o", markersize=5, **look)
        panel.set(
            xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel="Sensitivity", ylabel="Precision", aspect="equal"
        )
        curves = panel.get_lines()[::3]
        panel.legend(
            curves, [str(one.get_label()) for one in curves], loc="lower left", fontsize=6, handlelength=1
        )
    return figure


def _curve(panel: Axes, evaluation: Evaluation, stated: np.ndarray, happened: np.ndarray, look: str) -> None:
    """How often something happened against its stated probability, in the bins that hold enough images."""
    bins = confidence_bins(stated[:, None])
    points = [
        (
            stated[bins == index].mean(),
            *Interval.of(evaluation.bootstrap.mean(np.where(bins == index, happened, np.nan))),
        )
        for index in np.flatnonzero(np.bincount(bins) >= _FEWEST_IN_BIN)
    ]
    chance, share, low, high = np.reshape(points, (-1, 4)).T
    (line,) = panel.plot(chance, share, look, label="curve")
    panel.vlines(chance, low, high, color=line.get_color(), linewidth=0.6, alpha=0.6)


def calibration(results: Results, spec: Spec) -> Figure:
    """For each model, its classifiers' probability of one class against that class's frequency."""
    models = results.models(spec)
    figure, axes = style.panels(len(models), 2, aspect=1.0, margin=0.9)
    for panel, model in zip(axes, models, strict=True):
        runs, label = (
            [run for run in results.classifiers(spec) if run.model == model],
            spec.label or results.classes(model)[-1],
        )
        index, entries = results.classes(model).index(label), []
        for run, look in zip(runs, cycle(["o-", "s--", "^-."]), strict=False):
            evaluation = results.evaluation(run)
            _curve(panel, evaluation, evaluation.probabilities[:, index], evaluation.truth == index, look)
            entries.append(f"{results.variant_title(run)}: Brier {evaluation.estimate('brier').value:.3f}")
        panel.legend(
            panel.get_legend_handles_labels()[0], entries, loc="lower center", bbox_to_anchor=(0.5, 1)
        )
        _unit_square(panel, f"Probability of {label}", f"Share that is {label}")
    return figure


def reliability(results: Results, spec: Spec) -> Figure:
    runs = results.classifiers(spec)
    figure, axes = style.panels(len(runs), _columns(runs), aspect=1.08, margin=0.6)
    for panel, run in _titled(results, runs, axes):
        for calibrated in (False, True):
            one = results.evaluation(run, "test", calibrated)
            _curve(
                panel,
                one,
                one.probabilities.max(axis=1),
                one.predicted == one.truth,
                "s--" if calibrated else "o-",
            )
        _unit_square(panel, "Confidence", "Accuracy")
    style.legend(figure, axes[0], ["As trained", "Temperature fitted on validation images"])
    return figure
