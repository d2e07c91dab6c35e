"""Run the experiments that a study still lacks, on this machine or on a Ray cluster.

The output directory has `cells/`, with a file for each finished experiment, and `stages/`, with
the checkpoints that experiments share and resume from.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

import joblib
import msgspec

from plainact.data.corpus import Corpus
from plainact.errors import PlainactError
from plainact.experiments.experiment import Experiment, ExperimentResult, run_experiment
from plainact.experiments.grid import ExperimentGrid, Panels
from plainact.experiments.result_tables import STUDY_TITLES, ResultsByName, render_markdown
from plainact.io_utils import (
    StrPath,
    decode_json,
    lock_directory,
    read_bytes,
    remove_partial_files,
    write_atomically,
)
from plainact.literals import StudyName
from plainact.loader import Data, read
from plainact.pipeline.data_selection import select_training_dialogues
from plainact.pipeline.ray_cluster import connect_to_ray
from plainact.pipeline.settings import ConfigSource
from plainact.progress import logger

MEMORY_BYTES_PER_WORKER = 3 << 30


def reproduce(
    study: StudyName,
    data: Data,
    out: StrPath,
    *,
    target_domains: Sequence[str] | None = None,
    workers: int | None = None,
    ray: str | None = None,
    config: ConfigSource | None = None,
) -> str:
    """Run a study's missing experiments, and return its tables in Markdown.

    Args:
        study: A table, the figure, the search, or "all".
        data: A corpus with states and goals.
        out: The output directory.
        target_domains: They replace the paper's target domains.
        workers: The experiments to run at a time; by default as many as cores and memory allow.
        ray: A Ray cluster's address, "auto" or "local".
        config: Settings that override the study's budget.
    """
    if study not in get_args(StudyName):
        raise PlainactError(f"No study is called {study!r}: use {', '.join(get_args(StudyName))}.")
    if workers is not None and workers < 1:
        raise PlainactError(f"--workers must be 1 or more, not {workers}.")
    if not find_spec("matplotlib"):
        logger.info("Only tables are written. For plots too: pip install 'plainact[plots]'")
    corpus, output_directory = read(data), Path(out).expanduser().absolute()
    result_directory, checkpoint_directory = output_directory / "cells", output_directory / "stages"
    grid = ExperimentGrid(corpus.fingerprint, config, target_domains)
    studies = {name: grid.build_panels(name) for name in STUDY_TITLES if study in (name, "all")}
    experiments = {
        experiment.compute_name(): experiment
        for panels in studies.values()
        for experiment in _list_experiments(panels)
    }
    _validate_corpus(corpus, experiments.values())
    with lock_directory(checkpoint_directory, output_directory):
        results = {
            name: decode_json(read_bytes(path), ExperimentResult, path, "a cell's result")
            for name in experiments
            if (path := result_directory / f"{name}.json").exists()
        }
        pending_experiments = [experiments[name] for name in experiments if name not in results]
        logger.info(
            "%d of %d cells are still to be run", len(pending_experiments), len(experiments)
        )
        for study_name, panels in studies.items():
            _write_reports(output_directory, study_name, panels, results)
        for experiment, result in _run_experiments(
            pending_experiments, corpus, checkpoint_directory, workers, ray
        ):
            results[name := experiment.compute_name()] = result
            write_atomically(result_directory / f"{name}.json", msgspec.json.encode(result) + b"\n")
            logger.info(
                "%d of %d: %s, %.1f", len(results), len(experiments), name, result.combined_score
            )
            for study_name, panels in studies.items():
                if name in map(Experiment.compute_name, _list_experiments(panels)):
                    _write_reports(output_directory, study_name, panels, results)
        _remove_large_checkpoints(checkpoint_directory, experiments.values())
        for directory in (output_directory, result_directory, checkpoint_directory):
            remove_partial_files(directory)
    return "\n".join(render_markdown(name, panels, results) for name, panels in studies.items())


def _list_experiments(panels: Panels) -> list[Experiment]:
    """Order by seed, so that an interrupted study has results for more of its rows."""
    experiments = (
        experiment for rows in panels.values() for row in rows for experiment in row.experiments
    )
    return sorted(experiments, key=lambda experiment: experiment.config.seed)


def _validate_corpus(corpus: Corpus, experiments: Collection[Experiment]) -> None:
    """Raise PlainactError if `corpus` lacks the states, goals or size that `experiments` need."""
    configs = [experiment.config for experiment in experiments]
    target_domains = {config.target_domain for config in configs if config.target_domain}
    for split in {experiment.split for experiment in experiments}:
        goal_domains = {domain for dialogue in corpus.get_split(split) for domain in dialogue.goals}
        if not goal_domains or not corpus.has_states:
            raise PlainactError(f"{corpus.name}: the study needs states, and goals to succeed in.")
        if missing_domains := target_domains - goal_domains:
            raise PlainactError(
                f"{corpus.name}: no {split} goal has {min(missing_domains)!r}. "
                f"Name a --target-domain of: {', '.join(sorted(goal_domains))}."
            )
    select_training_dialogues(corpus, min(configs, key=lambda config: config.fraction))


def _run_experiments(
    experiments: Sequence[Experiment],
    corpus: Corpus,
    checkpoint_directory: Path,
    worker_count: int | None,
    ray_address: str | None,
) -> Iterator[tuple[Experiment, ExperimentResult]]:
    """Yield each of `experiments` with its result, in order of completion."""
    if not experiments:
        return
    if ray_address is None:
        pool = joblib.Parallel(
            worker_count or _get_default_worker_count(),
            return_as="generator_unordered",
            batch_size=1,
        )
        yield from pool(
            joblib.delayed(run_experiment)(experiment, corpus, checkpoint_directory)
            for experiment in experiments
        )
        return
    with connect_to_ray(ray_address, worker_count):
        import ray

        task, corpus_reference = ray.remote(run_experiment), ray.put(corpus)
        futures = [
            task.remote(experiment, corpus_reference, checkpoint_directory)
            for experiment in experiments
        ]
        while futures:
            (finished_future,), futures = ray.wait(futures)
            yield ray.get(finished_future)


def _get_default_worker_count() -> int:
    """Return how many experiments this machine's cores and memory can run at a time."""
    if os.name != "posix":
        return 1
    memory_bytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(1, min(joblib.cpu_count(), memory_bytes // MEMORY_BYTES_PER_WORKER))


def _write_reports(
    output_directory: Path, study: str, panels: Panels, results: ResultsByName
) -> None:
    markdown = render_markdown(study, panels, results)
    write_atomically(output_directory / f"{study}.md", markdown.encode())
    if find_spec("matplotlib"):
        from plainact.experiments.plots import render_png

        write_atomically(output_directory / f"{study}.png", render_png(study, panels, results))


def _remove_large_checkpoints(
    checkpoint_directory: Path, experiments: Collection[Experiment]
) -> None:
    """Keep those of trackers and taggers, which are small and which other studies share."""
    for experiment in experiments:
        for stage in ("bot", "planner"):
            experiment.get_checkpoint_path(checkpoint_directory, stage).unlink(missing_ok=True)
