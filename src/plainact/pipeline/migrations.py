"""Bring the weights of an earlier format up to the current one.

Formats 1 and 2 name their tensors otherwise. Their `model.json` needs no change: it only lacks
fields whose defaults describe it, and has flags that the method's name now implies.
"""

import re

from torch import Tensor

from plainact.pipeline.components import ModelConfig

FIRST_FORMAT_WITH_CURRENT_NAMES = 3

# Applied in order to each name: first whole paths, then single attributes.
_PATH_RENAMES = (
    (r"^(tracker|labeller|bot|bot\.coder)\.encoder\.", r"\1.encoder.transformer."),
    (r"^(tracker|labeller|bot|bot\.coder)\.words\.", r"\1.encoder.token_embedding."),
    (r"\.(writer|realiser)\.decoder\.", r".\1.transformer."),
    (r"^tracker\.values\.", "tracker.value_embedding."),
    (r"^bot\.planner\.keys$", "bot.planner.word_vectors"),
)
_ATTRIBUTE_RENAMES = {
    "labeller": "tagger",
    "bot": "response_model",
    "realiser": "realizer",
    "writer": "decoder",
    "coder": "action_encoder",
    "preference": "residual_head",
    "hops": "memory",
    "blocks": "layers",
    "merge": "output_projection",
    "cross_merge": "cross_output_projection",
    "expand": "up_projection",
    "contract": "down_projection",
    "neighbours": "convolution_kernel",
    "positions": "position_embedding",
    "words": "token_embedding",
    "roles": "role_embedding",
    "domains": "domain_embedding",
    "slot_parts": "slot_embedding",
    "facts": "feature_embedding",
    "speakers": "speaker_embedding",
    "plan": "action_embedding",
    "vectors": "action_embedding",
    "unsaid": "constraint_embedding",
    "own": "action_vectors",
    "codes": "codebook",
    "narrow": "bottleneck",
    "decide": "operation_head",
    "saliency": "saliency_head",
    "scores": "lm_head",
    "point": "pointer_query",
    "read": "input_projection",
    "bonus": "logit_offset",
    "sharpness": "log_inverse_temperature",
}


def migrate_weights(
    weights: dict[str, Tensor], config: ModelConfig, format_version: int
) -> dict[str, Tensor]:
    """Return the `weights` of a model of `config`, saved in `format_version`, as named today."""
    if format_version >= FIRST_FORMAT_WITH_CURRENT_NAMES:
        return weights
    # These modules were saved, but never trained or run.
    unused_prefixes = []
    if config.response_model.latent:
        unused_prefixes.append("bot.planner.")
    if "labeller.saliency.weight" in weights:
        unused_prefixes.append("labeller.memory.")
    return {
        _rename_tensor(name): tensor
        for name, tensor in weights.items()
        if not name.startswith(tuple(unused_prefixes))
    }


def _rename_tensor(name: str) -> str:
    for pattern, replacement in _PATH_RENAMES:
        name = re.sub(pattern, replacement, name)
    return ".".join(_ATTRIBUTE_RENAMES.get(attribute, attribute) for attribute in name.split("."))
