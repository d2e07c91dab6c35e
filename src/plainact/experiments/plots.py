"""Plots of a study's combined scores: ours as filled markers, and the paper's as hollow ones."""

from collections import defaultdict
from io import BytesIO
from itertools import chain
from math import nan
from statistics import mean

from matplotlib.figure import Figure

from plainact.experiments.grid import Panels, ResultRow
from plainact.experiments.result_tables import (
    STUDY_TITLES,
    ResultsByName,
    compute_paper_score,
    get_row_results,
)


def render_png(study: str, panels: Panels, results: ResultsByName) -> bytes:
    """Return the image of `study`, which plots `results` for `panels`."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    draw_plots = _draw_line_plots if study == "figure1" else _draw_dot_plots
    draw_plots(figure, panels, results)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right upper")
    figure.suptitle(STUDY_TITLES[study])
    figure.savefig(buffer := BytesIO(), format="png", dpi=90)
    return buffer.getvalue()


def _draw_dot_plots(figure: Figure, panels: Panels, results: ResultsByName) -> None:
    labels = [*dict.fromkeys(row.label for rows in panels.values() for row in rows)]
    subplots = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (title, rows) in zip(subplots, panels.items(), strict=True):
        y_positions = [-labels.index(row.label) for row in rows]
        scores = [_compute_mean_score(row, results) for row in rows]
        paper_scores = [compute_paper_score(row) or nan for row in rows]
        axes.plot(scores, y_positions, "o", label="ours")
        axes.plot(paper_scores, y_positions, "o", fillstyle="none", label="the paper's")
        axes.set_yticks(range(0, -len(labels), -1), labels)
        axes.set(title=title, xlabel="Combined")
        axes.grid(alpha=0.3)


def _draw_line_plots(figure: Figure, panels: Panels, results: ResultsByName) -> None:
    series_by_domain: dict[str, dict[str, list[ResultRow]]] = defaultdict(lambda: defaultdict(list))
    for row in chain.from_iterable(panels.values()):
        series_by_domain[row.experiments[0].config.target_domain or ""][row.label].append(row)
    subplots = figure.subplots(1, len(series_by_domain), sharey=True, squeeze=False)[0]
    for axes, (domain, rows_by_method) in zip(subplots, series_by_domain.items(), strict=True):
        for method, rows in rows_by_method.items():
            percentages = [100 * row.experiments[0].config.target_fraction for row in rows]
            scores = [_compute_mean_score(row, results) for row in rows]
            paper_scores = [compute_paper_score(row) or nan for row in rows]
            (line,) = axes.plot(percentages, scores, "o-", label=method)
            axes.plot(percentages, paper_scores, "o", fillstyle="none", color=line.get_color())
        axes.set(title=domain, xlabel="% of the target's dialogues (hollow: the paper's)")
        axes.set(ylabel="Combined", xticks=percentages)
        axes.grid(alpha=0.3)


def _compute_mean_score(row: ResultRow, results: ResultsByName) -> float:
    return mean([result.combined_score for result in get_row_results(row, results)] or [nan])
