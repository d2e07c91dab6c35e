// How agents word a step. Labels belong to whole turns, so the wording in a turn is its sentence that
// most reliably comes with the step, or the whole turn if no sentence does.
import { appendToGroup, incrementCount } from "./collections.js";
import { getAgentText } from "./dataset.js";

const MIN_SENTENCE_COUNT = 2;
const MIN_STEP_SHARE = 0.8;
const SENTENCE_BOUNDARY = /(?<=[.!?])\s+|(?<=[。！？])|\n/;

/** Returns a key that wordings share if they differ only in case, punctuation or numbers. */
const normalizeWording = (text) =>
  text
    .toLowerCase()
    .replace(/\d[\w:.]*/g, "0")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

function splitSentences(text) {
  const entries = text.split(SENTENCE_BOUNDARY).map((part) => [normalizeWording(part), part]);
  return new Map(entries.filter(([key]) => key));
}

const sentenceIndices = new WeakMap();

/** Returns a Map from each agent sentence of `dataset` to the events of the turns that have it. */
function indexSentences(dataset) {
  if (!sentenceIndices.has(dataset)) {
    const turnsBySentence = new Map();
    for (const conversation of dataset.conversations) {
      conversation.turns.forEach((events, turnIndex) => {
        for (const key of splitSentences(getAgentText(conversation, turnIndex) ?? "").keys()) {
          appendToGroup(turnsBySentence, key, events);
        }
      });
    }
    sentenceIndices.set(dataset, turnsBySentence);
  }
  return sentenceIndices.get(dataset);
}

/** Returns the wordings (`key`, `text`, `occurrences`) of `step` at `occurrences`, commonest first. */
export function listWordings(dataset, step, occurrences) {
  const turnsBySentence = indexSentences(dataset);
  const statistics = new Map();
  const measureSentence = ([key, text]) => {
    if (!statistics.has(key)) {
      const turns = turnsBySentence.get(key);
      const count = turns.filter((events) => events.flat().includes(step)).length;
      statistics.set(key, { key, text, count, share: count / turns.length });
    }
    return statistics.get(key);
  };
  const wordings = new Map();
  for (const occurrence of occurrences) {
    const turnText = getAgentText(occurrence.conversation, occurrence.turnIndex);
    if (!turnText) continue;
    const [sentence] = [...splitSentences(turnText)]
      .map(measureSentence)
      .filter(({ count, share }) => count >= MIN_SENTENCE_COUNT && share >= MIN_STEP_SHARE)
      .sort((first, second) => second.share - first.share || second.count - first.count);
    const { key, text } = sentence ?? { key: normalizeWording(turnText), text: turnText };
    if (!wordings.has(key)) wordings.set(key, { key, text, occurrences: [] });
    wordings.get(key).occurrences.push(occurrence);
  }
  return [...wordings.values()].sort(
    (first, second) =>
      second.occurrences.length - first.occurrences.length ||
      first.text.length - second.text.length,
  );
}

/** Returns a function that tells whether a text contains `query`, ignoring case and hyphens. */
export function createMatcher(query) {
  const pattern = new RegExp([...query.trim()].map(RegExp.escape).join("-?"), "i");
  return (text) => Boolean(text) && pattern.test(text);
}

/** Returns a Map from each step to how many of its `occurrencesByStep` have a text that `isMatch`. */
export function countMatchingTurns(occurrencesByStep, isMatch) {
  const counts = new Map();
  for (const [step, occurrences] of occurrencesByStep) {
    for (const { conversation, turnIndex } of step.kind === "tool" ? [] : occurrences) {
      if (isMatch(getAgentText(conversation, turnIndex))) incrementCount(counts, step);
    }
  }
  return counts;
}
