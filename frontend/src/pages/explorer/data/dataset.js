// The page data of analytics/explorer/page_data.py, with objects in place of indices.
import { METADATA_PREFIX } from "../route.js";
import { groupByKeys } from "./collections.js";
import { isDate } from "./dates.js";

/** A URL that names something which these logs do not have. */
export class LinkError extends Error {}

const createMarker = (id, name) => ({ id, ids: [id], name, kind: "marker" });
export const START = createMarker("(start)", "Start");
export const END = createMarker("(end)", "End");
export const OTHER_REPLY = createMarker("(other reply)", "Other reply");
export const TOPIC_ENTRY = createMarker("(topic entry)", "From another topic");
export const TOPIC_EXIT = createMarker("(topic exit)", "To another topic");

export class Dataset {
  constructor(pageData) {
    Object.assign(this, pageData);
    const { steps, topics, conversations } = this;
    for (const item of [...steps, ...topics]) item.id = item.ids[0];
    for (const topic of topics) topic.parent = topics[topic.parent] ?? null;
    for (const conversation of conversations) {
      conversation.topics = conversation.topics.map((index) => topics[index]);
      conversation.turnTopics &&= conversation.turnTopics.map((index) => topics[index]);
      // A turn is a list of events, and an event is a tool call or the steps of one reply.
      conversation.turns = conversation.turns.map((events) =>
        events.map((event) =>
          Array.isArray(event) ? event.map((index) => steps[index]) : steps[event],
        ),
      );
    }
    this.sampleSize = conversations.filter(({ messages }) => messages).length;
    this.isSampled = this.sampleSize < conversations.length;
    const dates = conversations.flatMap(({ date }) => date ?? []).sort();
    [this.firstDate, this.lastDate] = [dates[0], dates.at(-1)];
    this.topicGroups = groupByKeys(conversations, (conversation) => conversation.topics);
    this.metadataValues = listMetadataValues(conversations);
  }

  /** Returns the step or marker with `id`, or throws LinkError. */
  findStep(id) {
    const steps = [...this.steps, START, END, OTHER_REPLY, TOPIC_ENTRY, TOPIC_EXIT];
    return steps.find(({ ids }) => ids.includes(id)) ?? throwLinkError("step", id);
  }

  /** Returns the topic with `id` under `parent`, or throws LinkError. */
  findTopic(id, parent = null) {
    const topic = this.topics.find((item) => item.parent === parent && item.ids.includes(id));
    return topic ?? throwLinkError(parent ? "subtopic" : "topic", id);
  }

  /** Returns the conversation with `id`, or throws LinkError. */
  findConversation(id) {
    return this.conversations.find((item) => item.id === id) ?? throwLinkError("conversation", id);
  }

  /** Returns the subtopics of `parent`, or the topics if it is null, largest first. */
  listTopics(parent) {
    return [...this.topicGroups.keys()].filter((topic) => topic.parent === parent);
  }

  /**
   * Returns the scope of the URL's `filters`: its `topic` or subtopic, its `conversations`, and the
   * `baseline` conversations, which pass every filter but the topic.
   */
  applyFilters({ topic: topicId, subtopic: subtopicId, from, to, ...metadataFilters }) {
    let topic = topicId ? this.findTopic(topicId) : null;
    if (subtopicId) topic = this.findTopic(subtopicId, topic);
    for (const date of [from, to]) if (date && !isDate(date)) throwLinkError("date", date);
    const conditions = Object.entries(metadataFilters).map(([key, value]) => {
      const column = key.slice(METADATA_PREFIX.length);
      if (!this.metadataValues.get(column)?.includes(value)) throwLinkError(column, value);
      return [column, value];
    });
    const baseline = this.conversations.filter(
      ({ date, metadata }) =>
        (!from || date >= from) &&
        (!to || date <= to) &&
        conditions.every(([column, value]) => metadata?.[column] === value),
    );
    const conversations = baseline.filter(({ topics }) => !topic || topics.includes(topic));
    return { topic, conversations, baseline };
  }
}

export function throwLinkError(kind, id) {
  throw new LinkError(`These logs have no ${kind} “${id}”.`);
}

/** Returns the URL parameters that filter by `topic`, which may be a subtopic or null. */
export const getTopicFilter = (topic) => ({
  topic: (topic?.parent ?? topic)?.id,
  subtopic: topic?.parent && topic.id,
});

/** Returns whether turn `turnIndex` of `conversation` is about `topic`, which may be null. */
export const isTurnInTopic = ({ turnTopics }, turnIndex, topic) =>
  !topic || !turnTopics || turnTopics[turnIndex] === topic;

export const getUserText = ({ messages }, turnIndex) => messages?.[2 * turnIndex];
export const getAgentText = ({ messages }, turnIndex) => messages?.[2 * turnIndex + 1];

function listMetadataValues(conversations) {
  const entries = conversations.flatMap(({ metadata }) => Object.entries(metadata ?? {}));
  const { compare } = new Intl.Collator("en", { numeric: true });
  return new Map(
    [...Map.groupBy(entries, ([column]) => column)].map(([column, group]) => [
      column,
      [...new Set(group.map(([, value]) => value))].filter(Boolean).sort(compare),
    ]),
  );
}
