"""File generators and mutators for the tests of readers and evaluation."""

import copy
import json
import zipfile

from helpers import CASES_DIRECTORY
from hypothesis import strategies as st

import plainact
from plainact.evaluation.predictions import Prediction
from plainact.preprocessing.preprocessor import Preprocessor, fit_lexicon
from plainact.preprocessing.tokenizer import detokenize

BENCHMARK_CASES = CASES_DIRECTORY / "benchmarks"
EXPORT_CASES = CASES_DIRECTORY / "exports"
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda children: (
        st.lists(children, max_size=3) | st.dictionaries(st.text(max_size=4), children, max_size=3)
    ),
    max_leaves=4,
)


def make_multiwoz_files(version):
    """Return files in the layout of the release `version`, with three synthetic dialogues."""
    state = {"semi": {"area": "north", "name": "not mentioned"}, "book": {"booked": [{}]}}
    agent_message = {"text": "Try Birch Lodge .", "metadata": {"hotel": state}}
    if version == "2.1":
        agent_message["span_info"] = [["Hotel-Inform", "Name", "birch lodge", 1, 2]]
    goal = {"hotel": {"info": {"area": "north"}, "reqt": ["phone"]}, "taxi": {}, "message": ["Go."]}
    log = [{"text": "A hotel in the north.", "metadata": {}}, agent_message]
    dialogues = {f"SNG000{index}.json": {"goal": goal, "log": log} for index in range(3)}
    suffix = "txt" if version == "2.1" else "json"
    table = json.dumps([{"name": "Birch Lodge", "area": "north", "location": [1, 2]}])
    return {
        "data.json": json.dumps(dialogues),
        f"valListFile.{suffix}": "SNG0001.json\n",
        f"testListFile.{suffix}": "SNG0002.json\n",
        "taxi_db.json": "[ not JSON",
        **{f"{domain}_db.json": table for domain in ("hotel", "restaurant", "attraction", "train")},
    }


def write_zip(path, files):
    """Write `files` to the archive `path`, with the metadata entries that macOS adds."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(f"MULTIWOZ2 2/{name}", text)
            archive.writestr(f"__MACOSX/MULTIWOZ2 2/._{name}", "junk")
    return path


def write_json(path, content):
    """Write `content` to `path`, creating its parent directories."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def read_exchanges(data, **options):
    """Return the user's and the agent's text of each turn of `data`, by dialogue id."""
    corpus = plainact.read(data, plainact.ReadOptions(**options))
    return {
        dialogue.id: [(turn.user, turn.agent) for turn in dialogue.turns]
        for dialogue in corpus.dialogues
    }


def read_first_test_turn(path):
    """Return the first turn of the test split of the corpus at `path`."""
    return plainact.read(path).get_split("test")[0].turns[0]


def predict_logged_responses(corpus, split):
    """Return the delexicalized logged responses of the `split` of `corpus` as predictions."""
    lexicon_dialogues = corpus.get_split("all" if split == "all" else "train")
    preprocessor = Preprocessor(corpus.schema, fit_lexicon(corpus, lexicon_dialogues))
    return {
        dialogue.source.id: [
            Prediction(detokenize(turn.agent.delexicalized_tokens)) for turn in dialogue.turns
        ]
        for dialogue in preprocessor.annotate_dialogues(corpus.get_split(split))
    }


def delexicalize_first_dialogue(corpus):
    """Return the delexicalized responses of the first dialogue of `corpus`."""
    predictions = predict_logged_responses(corpus, "all")[corpus.dialogues[0].id]
    return [prediction.response for prediction in predictions]


def mutate_document(document, data):
    """Return `document` as JSON, with one node replaced or deleted as `data` draws."""
    document = copy.deepcopy(document)
    positions = [*_iterate_positions(document)]
    container, key = positions[data.draw(st.integers(0, len(positions) - 1))]
    if data.draw(st.booleans()):
        container[key] = data.draw(JSON_VALUES)
    else:
        del container[key]
    return json.dumps(document)


def _iterate_positions(node):
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield node, key
            yield from _iterate_positions(child)
