"""Train a model into its directory."""

from collections.abc import Iterator
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from plainact.api.model import Model, load
from plainact.data.corpus import Corpus, Turn
from plainact.induction.step_actions import StepActionTagger
from plainact.io_utils import StrPath
from plainact.literals import PlannerKind
from plainact.loader import Data, read
from plainact.methods import BENCHMARK_METHOD, OWN_LOGS_METHOD
from plainact.methods.base import NO_ENCODER, TrainingConfig, TrainingContext
from plainact.methods.word_actions import MEMORY_PLANNERS
from plainact.nn.device import prepare_device, select_device
from plainact.nn.distributed import get_rank, join_process_group, wait_for_all_ranks
from plainact.nn.pretrained import (
    PretrainedEncoder,
    load_pretrained_encoder,
    select_default_encoder,
)
from plainact.nn.trainer import Trainer
from plainact.pipeline.assistance import add_assistant
from plainact.pipeline.components import ModelComponents
from plainact.pipeline.data_selection import select_training_dialogues
from plainact.pipeline.override_store import save_overrides
from plainact.pipeline.overrides import ActionOverrides
from plainact.pipeline.run_directory import is_run_finished, lock_run_directory, verify_saved_model
from plainact.pipeline.serialization import (
    TRAINING_DIRECTORY,
    TrainingMetadata,
    read_manifest,
    save_model,
)
from plainact.pipeline.settings import ConfigSource, build_training_config
from plainact.pipeline.stages import prepare_training, select_generator_defaults, train_components
from plainact.pipeline.topic_training import add_topics
from plainact.preprocessing.language_detection import detect_language
from plainact.preprocessing.tool_keys import remove_personal_keys
from plainact.progress import logger


def train(
    data: Data,
    out: StrPath,
    *,
    method: str | None = None,
    planner: PlannerKind | None = None,
    encoder: StrPath | None = None,
    from_model: Model | StrPath | None = None,
    fraction: float | None = None,
    target_domain: str | None = None,
    target_fraction: float | None = None,
    seed: int | None = None,
    config: ConfigSource | None = None,
    device: str | None = None,
) -> Model:
    """Train a model. Called again, it resumes, or returns the finished model.

    Args:
        data: The logs.
        out: The model's directory.
        method: A name in the method registry. The default depends on the kind of logs.
        planner: The kind of planner, for a method with action words.
        encoder: A pretrained encoder's name on the model hub or its directory, or "none".
        from_model: An earlier model, whose names, edits and encoder the new one keeps.
        fraction: Of the training dialogues, those to use.
        target_domain: A domain to make scarce.
        target_fraction: Of the dialogues with that domain, those to keep.
        seed: Of the data selection, the initial weights and the batches.
        config: Other settings, as a TOML file or a dict. The arguments above take precedence.
        device: "cpu", "cuda" or "cuda:N". The default is a GPU, if there is one.
    """
    options = {
        "method": method,
        "planner": planner,
        "encoder": None if encoder is None else str(encoder),
        "fraction": fraction,
        "target_domain": target_domain,
        "target_fraction": target_fraction,
        "seed": seed,
    }
    with select_device(device):
        previous_model = load(from_model) if isinstance(from_model, str | PathLike) else from_model
        corpus = previous_model.read(data) if previous_model else read(data)
        return _train_into_directory(
            corpus, Path(out).expanduser(), previous_model, config, options
        )


def _train_into_directory(
    corpus: Corpus,
    directory: Path,
    previous_model: Model | None,
    config: ConfigSource | None,
    options: dict[str, Any],
) -> Model:
    language_code = detect_language([turn.agent for turn in _iterate_turns(corpus)])
    corpus = remove_personal_keys(corpus, language_code)
    defaults = _select_defaults(
        corpus, language_code, previous_model, build_training_config(config, **options)
    )
    method_name = build_training_config(defaults, config, **options).method
    defaults |= select_generator_defaults(corpus, method_name)
    training_config = build_training_config(defaults, config, **options)
    metadata = TrainingMetadata(
        corpus.fingerprint,
        not corpus.is_public,
        msgspec.to_builtins(training_config),
        read_manifest(previous_model.directory).weights_sha256 if previous_model else None,
    )
    dialogues = select_training_dialogues(corpus, training_config)
    checkpoint_directory = directory / TRAINING_DIRECTORY
    if is_run_finished(directory, metadata) and not checkpoint_directory.exists():
        logger.info("%s already holds this model, with any edits made to it.", directory)
        return Model(directory)
    trainer = Trainer(
        training_config.seed, lambda stage: checkpoint_directory / f"{stage}.safetensors"
    )
    with join_process_group():
        # Before the directory is claimed, so that a failed download leaves no unfinished run.
        pretrained_encoder = _load_encoder(training_config.encoder, previous_model)
        is_writer = get_rank() == 0
        with lock_run_directory(directory, metadata) if is_writer else nullcontext():
            if not is_run_finished(directory, metadata):  # another run may have just finished it
                context = prepare_training(corpus, dialogues, training_config, trainer)
                context.language_code, context.encoder = language_code, pretrained_encoder
                components = _train_from_previous(context, previous_model)
                components.config = msgspec.structs.replace(
                    components.config, reader_options=corpus.saved_options
                )
                wait_for_all_ranks()
                if is_writer:
                    if previous_model:
                        save_overrides(directory, previous_model.overrides)
                    save_model(directory, metadata, components)
            if is_writer:
                verify_saved_model(directory)  # leaving the block deletes the checkpoints
        wait_for_all_ranks()
    model = Model(directory)
    unused_names = model.editor.find_unused_names()
    if model.components.assistant:
        unused_names += model.assistant.find_unused_names()
    if unused_names:
        logger.warning(
            "These edited words, topics, tools and replies are not in the new model, so their "
            "edits have no effect: %s",
            " ".join(unused_names),
        )
    return model


def _iterate_turns(corpus: Corpus) -> Iterator[Turn]:
    dialogues = sorted(corpus.get_training_dialogues(), key=lambda dialogue: dialogue.id)
    return (turn for dialogue in dialogues for turn in dialogue.turns)


def _select_defaults(
    corpus: Corpus,
    language_code: str,
    previous_model: Model | None,
    requested_config: TrainingConfig,
) -> dict[str, Any]:
    """Return the method and the encoder for `corpus`, unless the user chooses others.

    Bookings need a request word per slot, and a planner of `requested_config` may need a memory.
    Only the benchmark method gives either.
    """
    needs_memory_tagger = (
        corpus.is_annotated or corpus.schema.bookings or requested_config.planner in MEMORY_PLANNERS
    )
    encoder = NO_ENCODER if corpus.is_annotated else select_default_encoder(language_code)
    if previous_model:
        encoder = previous_model.metadata.settings.get("encoder", encoder)
    return {
        "method": BENCHMARK_METHOD if needs_memory_tagger else OWN_LOGS_METHOD,
        "encoder": encoder,
    }


def _load_encoder(name: str, previous_model: Model | None) -> PretrainedEncoder | None:
    if name == NO_ENCODER:
        return None
    if previous_model and previous_model.metadata.settings.get("encoder") == name:
        encoder = previous_model.components.encoder  # its own copy needs no network
    else:
        encoder = load_pretrained_encoder(name)
    return encoder.to(prepare_device()) if encoder else None


def _train_from_previous(context: TrainingContext, previous_model: Model | None) -> ModelComponents:
    """Train every component, keeping the steps, definitions and topics of `previous_model`."""
    overrides = previous_model.overrides if previous_model else ActionOverrides()
    previous_components = previous_model.components if previous_model else None
    if previous_components and isinstance(tagger := previous_components.tagger, StepActionTagger):
        context.previous_tagger = tagger.add_definitions(overrides.defined_actions)
    components = add_topics(train_components(context), context, previous_components, overrides)
    return add_assistant(components, context)
