// Where steps occur. An occurrence is a `conversation` and a `turnIndex`.
import { appendToGroup } from "./collections.js";
import { isTurnInTopic } from "./dataset.js";

/** Returns a Map from each step in `scope` to its occurrences, one for each turn that has it. */
export function indexOccurrences({ conversations, topic }) {
  const occurrencesByStep = new Map();
  for (const conversation of conversations) {
    conversation.turns.forEach((events, turnIndex) => {
      if (!isTurnInTopic(conversation, turnIndex, topic)) return;
      const occurrence = { conversation, turnIndex };
      for (const step of new Set(events.flat())) appendToGroup(occurrencesByStep, step, occurrence);
    });
  }
  return occurrencesByStep;
}

/** Returns a match, a `conversation` and its `turnIndices`, for each one among `occurrences`. */
export function groupOccurrences(occurrences) {
  const indicesByConversation = new Map();
  for (const { conversation, turnIndex } of occurrences) {
    appendToGroup(indicesByConversation, conversation, turnIndex);
  }
  return [...indicesByConversation].map(([conversation, turnIndices]) => ({
    conversation,
    turnIndices,
  }));
}

export const listConversations = (occurrences) => [
  ...new Set(occurrences.map(({ conversation }) => conversation)),
];
