"""Train the models that predict the next step and the next tool."""

import math
import random
from collections.abc import Mapping, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from plainact.assist.config import AssistantConfig, StepClass
from plainact.assist.context import AssistContext
from plainact.assist.dialogue_encoding import DialogueEncoder, EncodedDialogue
from plainact.assist.policy_labels import label_ungrouped_replies
from plainact.assist.policy_network import PolicyNetwork
from plainact.assist.step_predictor import STEP_NETWORK, TOOL_NETWORK, TOOL_REGRESSION
from plainact.assist.tool_regression import ToolRegression
from plainact.induction.steps.clauses import Clause
from plainact.induction.steps.features import SentenceEncoder
from plainact.induction.steps.tagger import BATCH_SIZE as TAGGER_BATCH_SIZE
from plainact.induction.steps.tagger import StepTagger

WIDTH = 64
STEP_EPOCHS, TOOL_EPOCHS = 10, 14
TOOL_LABEL_SMOOTHING = 0.05
MAX_REGRESSION_TOOLS = 64  # the number of its weights is quadratic in that of the tools
MAX_REGRESSION_CALLS = 6000  # the size of the sample that it is fitted to
BATCH_SIZE = 16  # conversations
MIN_UPDATES, MAX_UPDATES = 200, 2000
LEARNING_RATES = (2e-2, 4e-3)  # of the input weights, and of the layers
WEIGHT_DECAY, WARMUP_FRACTION = 0.05, 0.1
DROPOUT = 0.4
WORD_LOSS_WEIGHT = 0.5
WORD_PRIOR_LOGIT = -4  # a sentence has few of the action words


class _Example(NamedTuple):
    inputs: EncodedDialogue
    labels: Tensor  # (prefixes,)
    word_targets: Tensor  # (prefixes, action words), which may be 0 wide


def train_step_predictor(
    config: AssistantConfig,
    contexts: Sequence[AssistContext],
    step_labels: Sequence[Mapping[int, int]],
    tool_labels: Sequence[Mapping[int, int]],
    encoder: SentenceEncoder | None,
    tagger: StepTagger | None,
    seed: int,
) -> dict[str, NDArray[np.float32]]:
    """Return the arrays of a `StepPredictor` of `config` and `encoder`.

    Args:
        config: The vocabulary, the tools and the inventory.
        contexts: The training conversations.
        step_labels: For each of `contexts`, the step class that follows each prefix length.
        tool_labels: Likewise, the index of the next tool.
        encoder: The sentence encoder, or None for sparse features alone.
        tagger: Gives the action words that the step network predicts as an auxiliary task.
        seed: Of the initial weights, dropout and the batches.
    """
    if encoder:
        step_labels = label_ungrouped_replies(config, contexts, step_labels, encoder)
    step_count = len(StepClass) + len(config.reply_classes)
    dialogue_encoder = DialogueEncoder(config, encoder)
    step_examples = _build_examples(contexts, step_labels, dialogue_encoder, tagger)
    tool_examples = _build_examples(contexts, tool_labels, dialogue_encoder, None)
    input_sizes, tool_count = dialogue_encoder.input_sizes, len(config.tools)
    models = nn.ModuleDict()
    for name, examples, class_count, epoch_count, label_smoothing in (
        (STEP_NETWORK, step_examples, step_count, STEP_EPOCHS, 0),
        (TOOL_NETWORK, tool_examples, tool_count, TOOL_EPOCHS, TOOL_LABEL_SMOOTHING),
    ):
        if examples:
            with torch.random.fork_rng(devices=[]), torch.enable_grad():
                torch.default_generator.manual_seed(seed)
                output_count = class_count + examples[0].word_targets.shape[1]
                models[name] = network = PolicyNetwork(*input_sizes, WIDTH, output_count)
                _fit_network(network, examples, epoch_count, label_smoothing, seed)
            network.truncate_outputs(class_count)
    if tool_examples and tool_count <= MAX_REGRESSION_TOOLS:
        stride = math.ceil(sum(map(len, tool_labels)) / MAX_REGRESSION_CALLS)
        dialogues, labels, _ = zip(*tool_examples[::stride], strict=True)
        models[TOOL_REGRESSION] = regression = ToolRegression(*input_sizes, tool_count)
        regression.fit_weights(dialogues, torch.cat(labels))
    return {name: tensor.numpy() for name, tensor in models.state_dict().items()}


def _build_examples(
    contexts: Sequence[AssistContext],
    labels_by_dialogue: Sequence[Mapping[int, int]],
    dialogue_encoder: DialogueEncoder,
    tagger: StepTagger | None,
) -> list[_Example]:
    """Return an example for each of `contexts` that has labels, with the words of `tagger`."""
    clause_words: dict[Clause | None, set[str]] = {}
    if tagger:
        clauses = (item.clause for context in contexts for item in context.observations)
        for batch in batched(dict.fromkeys(filter(None, clauses)), TAGGER_BATCH_SIZE, strict=False):
            clause_words.update(zip(batch, tagger.tag_clauses(batch), strict=True))
    words = sorted(set[str]().union(*clause_words.values()))
    examples = []
    for context, labels in zip(contexts, labels_by_dialogue, strict=True):
        if labels:
            # Nothing follows the whole conversation.
            next_clauses = [*(item.clause for item in context.observations), None]
            next_words = (clause_words.get(next_clauses[length], ()) for length in labels)
            word_targets = [[word in tags for word in words] for tags in next_words]
            examples.append(
                _Example(
                    dialogue_encoder.encode_prefixes(context.observations, [*labels]),
                    torch.tensor([*labels.values()]),
                    torch.from_numpy(np.array(word_targets, np.float32)),
                )
            )
    return examples


def _fit_network(
    network: PolicyNetwork,
    examples: Sequence[_Example],
    epoch_count: int,
    label_smoothing: float,
    seed: int,
) -> None:
    """Train `network` for about `epoch_count` passes over `examples`, in an order from `seed`."""
    batch_count = math.ceil(len(examples) / BATCH_SIZE)
    update_count = min(max(epoch_count * batch_count, MIN_UPDATES), MAX_UPDATES)
    generator = random.Random(seed)
    batches = [
        batch
        for _ in range(math.ceil(update_count / batch_count))
        for batch in batched(generator.sample(examples, len(examples)), BATCH_SIZE, strict=False)
    ][:update_count]
    input_weights = [network.features, network.projection]
    layer_weights = [*network.hidden.parameters(), *network.output.parameters()]
    optimizer = torch.optim.AdamW(
        [{"params": input_weights}, {"params": layer_weights}],
        weight_decay=WEIGHT_DECAY,
        fused=True,
    )
    for update_index, batch in enumerate(batches):
        progress = (update_index + 0.5) / update_count
        schedule = min(progress / WARMUP_FRACTION, (1 - progress) / (1 - WARMUP_FRACTION))
        for group, rate in zip(optimizer.param_groups, LEARNING_RATES, strict=True):
            group["lr"] = rate * schedule
        inputs, labels, word_target_blocks = zip(*batch, strict=True)
        outputs, word_targets = network(inputs, DROPOUT), torch.cat(word_target_blocks)
        logits, word_logits = outputs.tensor_split([outputs.shape[1] - word_targets.shape[1]], 1)
        loss = F.cross_entropy(logits, torch.cat(labels), label_smoothing=label_smoothing)
        word_loss = F.binary_cross_entropy_with_logits(
            word_logits + WORD_PRIOR_LOGIT, word_targets, reduction="sum"
        )
        optimizer.zero_grad()
        (loss + WORD_LOSS_WEIGHT * word_loss / len(word_targets)).backward()
        optimizer.step()
