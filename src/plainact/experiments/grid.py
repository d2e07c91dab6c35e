"""The experiments of each table and figure, and the training budget that every method gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any, NamedTuple

import msgspec

from plainact.experiments.experiment import Experiment
from plainact.literals import Split
from plainact.methods import METHODS, get_method
from plainact.methods.latent_actions import LATENT_ROLLOUT_COUNT
from plainact.nlg.generator import GREEDY_DECODING
from plainact.pipeline.settings import ConfigSource, build_training_config
from plainact.policy.reinforce import ReinforcementConfig

ACTION_METHODS = (
    "larl-continuous", "mala-continuous", "larl-discrete", "mala-discrete",
    "posthoc", "memory", "masp", "grounded",
)  # fmt: skip
PLANNERS_BY_METHOD = {
    "posthoc": ("decoder", "classifier", "classifier-embeddings"),
    "masp": (
        "decoder",
        "decoder-memory",
        "classifier",
        "classifier-embeddings",
        "classifier-memory",
    ),
}
DEFAULT_LABEL, CONTROL_LABEL = "our default", "placeholders alone"
DEFAULT_CONTROL_LABEL = "our default, placeholders alone"
CONTROL_LABELS = (CONTROL_LABEL, DEFAULT_CONTROL_LABEL)
METHODS_BY_LABEL = {DEFAULT_LABEL: "grounded"} | dict.fromkeys(CONTROL_LABELS, "posthoc")
TABLE_TARGET_DOMAINS = ("hotel", "attraction", "train")
FIGURE_TARGET_DOMAINS = ("attraction", "train")
TARGET_FRACTIONS = (0.01, 0.05, 0.1, 0.2)
BASE_FRACTION = 0.2  # of the training data
CONTROLS_BY_FRACTION = {BASE_FRACTION: (CONTROL_LABEL,), 1: (DEFAULT_CONTROL_LABEL,)}
SEEDS = (0, 1, 2)  # for Table 2 at BASE_FRACTION
# Embedding size, alpha and beta: every value of the paper's sizes, and of each weight's range.
SEARCH_POINTS = (
    (50, 0.01, 1), (50, 1, 0.1), (75, 0.1, 0.01), (100, 0.01, 0.1),
    (100, 1, 1), (150, 0.1, 1), (200, 0.1, 0.1), (200, 1, 0.01),
)  # fmt: skip

BASE_STEP_COUNTS = {"tracker": 400, "actions": 200, "bot": 400, "reinforcement": 100, "tokens": 50}
STEP_MULTIPLIERS = {BASE_FRACTION: 1, 0.5: 2, 1: 3}  # by the fraction of the training data
# Fixed, so that tuning the defaults of `train` does not invalidate the published cells.
STUDY_SETTINGS = {
    "bot": {"shape": {"layers": 3}},
    "reinforcement": {"unasked": 0.05, "repeated": 0},
}

PaperScores = tuple[float, float, float]  # Inform, Success and BLEU


class ResultRow(NamedTuple):
    """A row's `label`, its `experiments`, one for each seed, and any `paper_scores`."""

    label: str
    experiments: list[Experiment]
    paper_scores: PaperScores | None


Panels = dict[str, list[ResultRow]]  # by title


@dataclass
class ExperimentGrid:
    """Builds the panels of each study.

    Attributes:
        fingerprint: The corpus's.
        user_settings: They override the study's budget.
        target_domains: They replace the paper's target domains.
    """

    fingerprint: str
    user_settings: ConfigSource | None = None
    target_domains: Sequence[str] | None = None

    def build_panels(self, study: str) -> Panels:
        """Return the panels of `study`, which is one table, the figure or the search."""
        match study:
            case "table2":
                return self._build_method_panels()
            case "table4":
                return self._build_planner_panels()
            case "table3":
                labels = (*ACTION_METHODS, DEFAULT_CONTROL_LABEL, DEFAULT_LABEL)
                return self._build_target_panels(TABLE_TARGET_DOMAINS, TARGET_FRACTIONS[:1], labels)
            case "figure1":
                methods = ("mala-discrete", "posthoc", "memory", "masp")
                return self._build_target_panels(FIGURE_TARGET_DOMAINS, TARGET_FRACTIONS, methods)
            case "search":
                return self._build_search_panels()
        raise ValueError(f"`study` is {study!r}, which has no panels")

    def _build_method_panels(self) -> Panels:
        panels = {}
        for fraction in STEP_MULTIPLIERS:
            seeds = SEEDS if fraction == BASE_FRACTION else (0,)
            controls = CONTROLS_BY_FRACTION.get(fraction, ())
            title = f"{fraction:.0%}"
            labels = ("seq2seq", "tscp", *ACTION_METHODS, *controls, DEFAULT_LABEL)
            panels[title] = [
                self._build_row(title, label, seeds, fraction=fraction) for label in labels
            ]
        return panels

    def _build_planner_panels(self) -> Panels:
        return {
            method: [
                self._build_row(
                    method, planner, method=method, planner=planner, fraction=BASE_FRACTION
                )
                for planner in planners
            ]
            for method, planners in PLANNERS_BY_METHOD.items()
        }

    def _build_search_panels(self) -> Panels:
        title = f"masp, {BASE_FRACTION:.0%}, dev"
        rows = [
            self._build_row(
                title,
                f"size {size}, alpha {alpha}, beta {beta}",
                split="dev",
                trial_settings={"bot": {"embedding": size}, "masp": {"alpha": alpha, "beta": beta}},
                method="masp",
                fraction=BASE_FRACTION,
            )
            for size, alpha, beta in SEARCH_POINTS
        ]
        return {title: rows}

    def _build_target_panels(
        self, default_domains: Sequence[str], fractions: Sequence[float], labels: Sequence[str]
    ) -> Panels:
        panels = {}
        for domain, fraction in product(self.target_domains or default_domains, fractions):
            title = f"{domain}, {fraction:.0%}"
            panels[title] = [
                self._build_row(title, label, target_domain=domain, target_fraction=fraction)
                for label in labels
            ]
        return panels

    def _build_row(
        self,
        title: str,
        label: str,
        seeds: Sequence[int] = (0,),
        split: Split = "test",
        trial_settings: ConfigSource | None = None,
        **options: Any,
    ) -> ResultRow:
        method = get_method(options.setdefault("method", METHODS_BY_LABEL.get(label, label)))
        multiplier = STEP_MULTIPLIERS[options.get("fraction", BASE_FRACTION)]
        comparison_settings = _build_comparison_settings(multiplier, "target_domain" in options)
        # With gold states, a tracker matters only to a method that learns its actions from it.
        needs_tracker = method.uses_tracker_supervision and label not in CONTROL_LABELS
        layers = (
            _build_budget_settings(multiplier),
            STUDY_SETTINGS,
            None if label in (DEFAULT_LABEL, DEFAULT_CONTROL_LABEL) else comparison_settings,
            self.user_settings,
            {"posthoc": {"words": 0}} if label in CONTROL_LABELS else trial_settings,
            None if needs_tracker else {"tracker": {"budget": {"steps": 0}}},
        )
        experiments = [
            Experiment(
                self.fingerprint, build_training_config(*layers, seed=seed, **options), split
            )
            for seed in seeds
        ]
        return ResultRow(label, experiments, _load_paper_scores().get(title, {}).get(label))


def _build_budget_settings(multiplier: int) -> dict[str, Any]:
    """Return the step counts of the supervised stages, at `multiplier` times the base counts."""
    sections = (get_method(name).config_section for name in METHODS)
    step_counts = {section.name: BASE_STEP_COUNTS["actions"] for section in sections if section}
    step_counts |= {stage: BASE_STEP_COUNTS[stage] for stage in ("tracker", "bot")}
    return {name: {"budget": {"steps": count * multiplier}} for name, count in step_counts.items()}


def _build_comparison_settings(multiplier: int, has_target_domain: bool) -> dict[str, Any]:
    """Give every method equal rollouts, a reward of task success alone, and greedy decoding."""
    latent_defaults = ReinforcementConfig().latent_optimization
    optimization = {
        "steps": BASE_STEP_COUNTS["reinforcement"] * multiplier,
        "passes": latent_defaults.max_epochs,
        "batch": latent_defaults.batch_size,
    }
    # A scarce target is seldom rewarded, and at their default rate word planners would forget it.
    learning_rate = {"rate": latent_defaults.learning_rate} if has_target_domain else {}
    return {
        "reinforcement": {
            "budget": optimization | learning_rate,
            "rollouts": LATENT_ROLLOUT_COUNT,
            "wording": 0,
            "unasked": 0,
            "latent": optimization,
            "words": {"steps": BASE_STEP_COUNTS["tokens"] * multiplier},
        },
        "speaking": msgspec.to_builtins(GREEDY_DECODING),
    }


@cache
def _load_paper_scores() -> dict[str, dict[str, PaperScores]]:
    content = files("plainact.experiments").joinpath("paper.toml").read_bytes()
    return msgspec.toml.decode(content, type=dict[str, dict[str, PaperScores]])
