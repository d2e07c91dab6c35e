"""A study's results in Markdown, beside the paper's."""

from collections.abc import Mapping
from statistics import mean, stdev

from plainact.evaluation.report import compute_combined_score
from plainact.experiments.experiment import ExperimentResult
from plainact.experiments.grid import Panels, ResultRow

ResultsByName = Mapping[str, ExperimentResult]

STUDY_TITLES = {
    "table2": "Table 2: every method, by the share of the training data",
    "table4": "Table 4: planners, with 20% of the data",
    "table3": "Table 3: a target domain with 1% of its dialogues",
    "figure1": "Figure 1: a target domain, by the share of its dialogues",
    "search": "The search over embedding size, alpha and beta",
}
COLUMN_HEADERS = (
    "", "Inform", "Success", "BLEU", "Combined", "Paper's", "Paper's Inform / Success / BLEU",
    "Placeholders a reply", "Asked share", "Seeds", "Minutes",
)  # fmt: skip
TABLE_CAPTION = """Figures are means over the seeds, ± their standard deviation.
The paper used the 2018 scorer on MultiWOZ 2.0. Systems that were rescored with today's standard
scorer moved by -3 to +8 points."""


def render_markdown(study: str, panels: Panels, results: ResultsByName) -> str:
    """Return the document of `study`, with a table of `results` for each of `panels`."""
    lines = [f"# {STUDY_TITLES[study]}", "", TABLE_CAPTION, ""]
    for title, rows in panels.items():
        separator = ["---"] * len(COLUMN_HEADERS)
        table = [COLUMN_HEADERS, separator, *(_format_row(row, results) for row in rows)]
        lines += [f"## {title}", "", *(f"| {' | '.join(cells)} |" for cells in table), ""]
    return "\n".join(lines)


def get_row_results(row: ResultRow, results: ResultsByName) -> list[ExperimentResult]:
    """Return those of `results` that belong to the experiments of `row`."""
    names = (experiment.compute_name() for experiment in row.experiments)
    return [results[name] for name in names if name in results]


def compute_paper_score(row: ResultRow) -> float | None:
    """Return the paper's combined score for `row`, or None if the paper has no such row."""
    return compute_combined_score(*row.paper_scores) if row.paper_scores else None


def _format_row(row: ResultRow, results: ResultsByName) -> list[str]:
    paper_cells = ["", ""]
    if row.paper_scores:
        paper_cells = [f"{compute_paper_score(row):.1f}", " / ".join(map(str, row.paper_scores))]
    if not (row_results := get_row_results(row, results)):
        return [row.label, "", "", "", "not run", *paper_cells, "", "", "0", ""]
    scores = [result.combined_score for result in row_results]
    deviation = f" ± {stdev(scores):.1f}" if len(scores) > 1 else ""
    fractions = [result.requested_fraction for result in row_results if result.requested_fraction]
    return [
        row.label,
        f"{mean(result.inform for result in row_results):.1f}",
        f"{mean(result.success for result in row_results):.1f}",
        f"{mean(result.bleu for result in row_results):.1f}",
        f"**{mean(scores):.1f}**{deviation}",
        *paper_cells,
        f"{mean(result.placeholders_per_turn for result in row_results):.2f}",
        f"{mean(fractions):.2f}" if fractions else "",
        str(len(row_results)),
        f"{mean(result.cpu_seconds for result in row_results) / 60:.1f}",
    ]
