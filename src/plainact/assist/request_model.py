"""Tell which tool a customer's message asks for, and what agents do and ask before calling it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.special import softmax

from plainact.assist.context import Observation
from plainact.assist.problems import TextVectorizer, list_content_terms
from plainact.induction.steps.clauses import get_speech_act_rules, normalize_word
from plainact.induction.steps.features import Float32Array, SentenceEncoder, normalize_rows
from plainact.lang.en.request_cues import OPEN_QUESTION
from plainact.lang.speech_acts import SpeechAct
from plainact.preprocessing.segmentation import segment_words

IDF_KEY, WEIGHTS_KEY, CENTROIDS_KEY = "request_idf", "request_weights", "request_centroids"
PREVIOUS_TOOL_WEIGHT = 0.6  # of its one-hot feature, beside the unit vector of the text
# A score is a tool's probability times the message's similarity to its logged requests.
MAX_SIMILARITY = 0.5  # a higher one does not offset a low probability
MIN_SYNONYM_SIMILARITY = 0.8  # tools whose requests are this similar share their probabilities
LEXICAL_SCALE = 1.5  # without an encoder, similarities are lower by about this factor


class RequestConfig(Struct, frozen=True):
    """The JSON part of a request model.

    Attributes:
        tools: The tools that customers ask for. The class after them is "no request".
        terms: The lexical features.
        preceding_tools: By tool, those that agents call before it, unasked and in order.
        question_ids: By tool and parameter, the replies that ask for it, commonest first. The
            parameters are in the order in which agents ask for them.
        public_keys: The keys of results that agents have told customers.
    """

    tools: tuple[str, ...]
    terms: tuple[str, ...]
    preceding_tools: dict[str, list[str]]
    question_ids: dict[str, dict[str, list[str]]]
    public_keys: tuple[str, ...] = ()


class ToolScore(NamedTuple):
    """The tool `name`, its `probability` given a message, and its `score`."""

    name: str
    probability: float
    score: float


class WordVectorizer(TextVectorizer):
    """Also counts function words and placeholders, which are all of "Where is [code]?"."""

    @staticmethod
    def list_terms(text: str, language_code: str) -> list[str]:
        """Return the normalized words of `text`, which is in `language_code`."""
        rules = get_speech_act_rules(language_code)
        words = segment_words(text.lower().replace("'s", " is"))
        return [normalize_word(word, rules) for word in words]


def find_offer(agent_turn: Sequence[Observation]) -> str:
    """Return the last sentence of `agent_turn` if it offers something specific, and else ""."""
    clause = agent_turn[-1].clause if agent_turn else None
    is_offer = clause and clause.act is SpeechAct.OFFER and clause.has_content
    return agent_turn[-1].text if is_offer and not OPEN_QUESTION.search(agent_turn[-1].text) else ""


def build_features(
    vectors: Float32Array, previous_tools: Sequence[str | None], tools: Sequence[str]
) -> Float32Array:
    """Return the text `vectors`, each with a bias and its one of `previous_tools` among `tools`."""
    flags = [[previous_tool == name for name in tools] for previous_tool in previous_tools]
    biases = np.ones((len(vectors), 1))
    return np.hstack([vectors, PREVIOUS_TOOL_WEIGHT * np.array(flags), biases], dtype=np.float32)


class RequestModel:
    """The softmax regression of `config` and `arrays`, for messages in `language_code`.

    `encoder` is that of its training.
    """

    def __init__(
        self,
        config: RequestConfig,
        arrays: Mapping[str, Float32Array],
        language_code: str,
        encoder: SentenceEncoder | None,
    ) -> None:
        self.config, self._has_encoder = config, encoder is not None
        self._vectorizer = WordVectorizer(config.terms, arrays[IDF_KEY], language_code, encoder)
        self._weights, self._centroids = arrays[WEIGHTS_KEY], normalize_rows(arrays[CENTROIDS_KEY])
        self._synonyms = self._centroids @ self._centroids.T >= MIN_SYNONYM_SIMILARITY

    def rank_tools(self, text: str, previous_tool: str | None) -> list[ToolScore]:
        """Return the tools with their scores for the redacted `text`, likeliest first.

        `previous_tool`, that of the last request, resolves a message such as "Book that one".
        """
        tools = self.config.tools
        vectors = self._vectorizer.vectorize_texts([text])
        logits = build_features(vectors, [previous_tool], tools)[0] @ self._weights
        probabilities = softmax(logits)[: len(tools)]
        similarities = self._centroids @ vectors[0] * (1 if self._has_encoder else LEXICAL_SCALE)
        scores = (self._synonyms @ probabilities) * similarities.clip(max=MAX_SIMILARITY)
        is_candidate = self._match_content_terms(text)
        return [
            ToolScore(tools[index], float(probabilities[index]), float(scores[index]))
            for index in np.argsort(-probabilities).tolist()
            if is_candidate[index]
        ]

    def _match_content_terms(self, text: str) -> list[bool]:
        """Return whether each tool shares a content word with `text`, if that has any.

        Only a model without an encoder needs this filter: to it, "Can you sell me a lamp?" is
        similar to any request with "can you".
        """
        language_code = self._vectorizer.language_code
        if self._has_encoder or not (terms := list_content_terms(text, language_code)):
            return [True] * len(self._centroids)
        vector = self._vectorizer.vectorize_texts([" ".join(terms)])[0]
        return [centroid @ vector > 0 for centroid in self._centroids]
