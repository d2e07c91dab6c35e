"""Checkpoints of pretrained encoders: their download, and their sentence-transformers layout.

Only JSON and safetensors files are fetched or read, so a checkpoint cannot run code.
"""

import shutil
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from plainact.errors import PlainactError
from plainact.nn.bert import MODEL_TYPES, Bert, BertConfig
from plainact.progress import logger

type Pooling = Literal["mean", "cls"]

CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE = "config.json", "tokenizer.json", "model.safetensors"
TOKENIZER_CONFIG_FILE, SENTENCE_CONFIG_FILE = "tokenizer_config.json", "sentence_bert_config.json"
POOLING_FILE, MODULES_FILE = "1_Pooling/config.json", "modules.json"
REQUIRED_FILES = (CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE)
OPTIONAL_FILES = (TOKENIZER_CONFIG_FILE, SENTENCE_CONFIG_FILE, POOLING_FILE, MODULES_FILE)

_MODULE_TYPES = ("Transformer", "Pooling", "Normalize")
_POOLING_BY_FLAG = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
_ALTERNATIVES_HINT = (
    "Pass --encoder PATH with a directory that holds a copy of the model, or --encoder none to "
    "train without a pretrained encoder."
)


class Checkpoint(NamedTuple):
    """A pretrained encoder as it was read.

    Attributes:
        bert: The network, frozen.
        tokenizer: A tokenizer that truncates to `max_length` and does not pad.
        tokenizer_json: The original tokenizer file. tokenizers 1 would save a format that
            tokenizers 0.x cannot read.
        pooling: How token states become a sentence embedding.
        max_length: The maximum number of tokens in a text.
    """

    bert: Bert
    tokenizer: Tokenizer
    tokenizer_json: bytes
    pooling: Pooling
    max_length: int


def resolve_checkpoint(name_or_path: str | Path) -> Path:
    """Return the directory of `name_or_path`, a local directory or a model hub name.

    A hub model is downloaded once. Later calls read the hub client's cache and send no request.
    """
    if (directory := Path(name_or_path).expanduser()).is_dir():
        return directory
    import httpx2
    from huggingface_hub import errors, get_cached_repo_tree, snapshot_download

    name, file_names = str(name_or_path), [*REQUIRED_FILES, *OPTIONAL_FILES]
    try:
        try:
            get_cached_repo_tree(name)  # without the file list, a partial snapshot looks complete
            return Path(snapshot_download(name, allow_patterns=file_names, local_files_only=True))
        except errors.CachedRepoTreeNotFoundError, errors.LocalEntryNotFoundError:
            logger.info("Downloading the encoder %s, which later runs will reuse", name)
            return Path(snapshot_download(name, allow_patterns=file_names))
    except errors.HFValidationError, errors.RepositoryNotFoundError:
        cause = "is neither a directory nor an accessible model on the model hub"
    except (OSError, httpx2.HTTPError) as error:
        cause = f"could not be downloaded from the model hub ({error.__cause__ or error})"
    raise PlainactError(f"The encoder {name} {cause}. {_ALTERNATIVES_HINT}")


def read_checkpoint(directory: Path) -> Checkpoint:
    """Read the checkpoint in `directory`. Raise PlainactError if it is damaged or unsupported."""
    try:
        if missing_files := [name for name in REQUIRED_FILES if not (directory / name).is_file()]:
            raise ValueError(f"it has no {', '.join(missing_files)}")
        config, pooling = _read_config(directory), _read_pooling(directory)
        max_length = _read_max_length(directory, config)
        tokenizer = _read_tokenizer(directory, max_length)
        tokenizer_json = (directory / TOKENIZER_FILE).read_bytes()
        bert = _read_weights(directory, config)
        return Checkpoint(bert, tokenizer, tokenizer_json, pooling, max_length)
    except (OSError, ValueError, SafetensorError) as error:
        raise PlainactError(f"The encoder in {directory} cannot be used: {error}.") from error


def write_checkpoint(checkpoint: Checkpoint, directory: Path) -> None:
    """Write `checkpoint` into `directory`, from which `read_checkpoint` needs no other file."""
    documents = {
        CONFIG_FILE: checkpoint.bert.config,
        SENTENCE_CONFIG_FILE: {"max_seq_length": checkpoint.max_length},
        POOLING_FILE: {"pooling_mode": checkpoint.pooling},
    }
    for name, document in documents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(msgspec.json.encode(document))
    (directory / TOKENIZER_FILE).write_bytes(checkpoint.tokenizer_json)
    save_file(checkpoint.bert.state_dict(), directory / WEIGHTS_FILE)
    # safetensors ignores the umask, and would make the weights unreadable to other users.
    shutil.copymode(directory / CONFIG_FILE, directory / WEIGHTS_FILE)


def _read_config(directory: Path) -> BertConfig:
    fields = _read_fields(directory / CONFIG_FILE)
    if (model_type := fields.get("model_type")) not in MODEL_TYPES:
        raise ValueError(
            f"its model_type is {model_type!r}, and the supported ones are {', '.join(MODEL_TYPES)}"
        )
    if (path := directory / MODULES_FILE).is_file():
        for module in msgspec.json.decode(path.read_bytes(), type=list[dict[str, Any]]):
            if not str(module.get("type")).endswith(_MODULE_TYPES):
                raise ValueError(f"its module {module.get('type')} is not supported")
    return msgspec.convert(fields, BertConfig)


def _read_pooling(directory: Path) -> Pooling:
    """Return the pooling mode.

    Older versions of sentence-transformers save a flag for each mode, newer ones a name.
    """
    fields = _read_fields(directory / POOLING_FILE)
    flags = [key for key, is_set in fields.items() if key.startswith("pooling_mode_") and is_set]
    mode = fields.get("pooling_mode") or "+".join(_POOLING_BY_FLAG.get(key, key) for key in flags)
    if mode not in ("", "mean", "cls"):
        raise ValueError(f"its pooling is {mode!r}, and the supported ones are mean, cls")
    return "cls" if mode == "cls" else "mean"


def _read_max_length(directory: Path, config: BertConfig) -> int:
    position_count = config.max_position_embeddings - config.first_position
    max_length = (
        _read_fields(directory / SENTENCE_CONFIG_FILE).get("max_seq_length")
        or _read_fields(directory / TOKENIZER_CONFIG_FILE).get("model_max_length")
        or position_count
    )
    return min(int(max_length), position_count)


def _read_tokenizer(directory: Path, max_length: int) -> Tokenizer:
    truncation = {
        "max_length": max_length,
        "strategy": "LongestFirst",
        "direction": "Right",
        "stride": 0,
    }
    fields = _read_fields(directory / TOKENIZER_FILE) | {"truncation": truncation, "padding": None}
    try:
        return Tokenizer.from_str(msgspec.json.encode(fields).decode())
    except Exception as error:  # tokenizers 0.x raises no subclass
        raise ValueError(f"{TOKENIZER_FILE} is not a tokenizer ({error})") from error


def _read_weights(directory: Path, config: BertConfig) -> Bert:
    # A checkpoint with a task head prefixes its names, and an old one has gamma and beta.
    tensors = {
        name.removeprefix("bert.")
        .removeprefix("roberta.")
        .replace(".gamma", ".weight")
        .replace(".beta", ".bias"): tensor
        for name, tensor in load_file(directory / WEIGHTS_FILE).items()
    }
    bert = Bert(config)
    parameters = bert.state_dict()
    for name, parameter in parameters.items():
        if name not in tensors or tensors[name].shape != parameter.shape:
            raise ValueError(f"{WEIGHTS_FILE} has no {name} of shape {tuple(parameter.shape)}")
    bert.load_state_dict({name: tensors[name].float() for name in parameters}, assign=True)
    return bert.requires_grad_(False)


def _read_fields(path: Path) -> dict[str, Any]:
    """Return the JSON object in `path`, or an empty one if there is no such file."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Any]) if path.is_file() else {}
    except msgspec.DecodeError as error:
        raise ValueError(f"{path.name} is not a JSON object ({error})") from error
