// Which step directly follows which. The steps of one reply are unordered, so each of them follows
// each step of the event before. Nothing is skipped unless the layer is "tools".
import { incrementCount } from "./collections.js";
import { END, OTHER_REPLY, START, TOPIC_ENTRY, TOPIC_EXIT, isTurnInTopic } from "./dataset.js";

/** By layer name, its `label` and a function that returns the nodes of an event. */
export const LAYERS = {
  steps: { label: "Steps and tool calls", getNodes: (event) => listNodes(event, isNotValue) },
  values: { label: "Steps, tool calls and values", getNodes: (event) => listNodes(event, Boolean) },
  tools: { label: "Tool calls only", getNodes: (event) => (Array.isArray(event) ? [] : [event]) },
};

const isNotValue = ({ kind }) => kind !== "inform";

function listNodes(event, isIncluded) {
  const steps = Array.isArray(event) ? event.filter(isIncluded) : [event];
  return steps.length ? steps : [OTHER_REPLY];
}

/** Calls `visit(sources, targets, sourceTurn, targetTurn)` for each two consecutive events. */
function visitTransitions(conversation, topic, layer, visit) {
  let [sources, sourceTurn, isInTopic] = [[START], 0, false];
  const advance = (targets, targetTurn) => {
    if (targets.length === 0) return;
    visit(sources, targets, sourceTurn, targetTurn);
    [sources, sourceTurn] = [targets, targetTurn];
  };
  conversation.turns.forEach((events, turnIndex) => {
    const wasInTopic = isInTopic;
    isInTopic = isTurnInTopic(conversation, turnIndex, topic);
    if (wasInTopic && !isInTopic) advance([TOPIC_EXIT], turnIndex);
    if (!isInTopic) [sources, sourceTurn] = [[TOPIC_ENTRY], turnIndex];
    else for (const event of events) advance(LAYERS[layer].getNodes(event), turnIndex);
  });
  if (isInTopic) advance([END], conversation.turns.length - 1);
}

/** Returns whether `node` only ever starts a transition. */
export const isEntryNode = (node) => node === START || node === TOPIC_ENTRY;

/**
 * Counts the transitions of `scope` in `layer`.
 * Returns the `edges` (`source`, `target`, `count`), commonest first, and each node's event count.
 */
export function countTransitions({ conversations, topic }, layer) {
  const countsBySource = new Map();
  const nodeCounts = new Map();
  for (const conversation of conversations) {
    visitTransitions(conversation, topic, layer, (sources, targets) => {
      if (isEntryNode(sources[0])) incrementCount(nodeCounts, sources[0]);
      for (const target of targets) incrementCount(nodeCounts, target);
      for (const source of sources) {
        if (!countsBySource.has(source)) countsBySource.set(source, new Map());
        for (const target of targets) incrementCount(countsBySource.get(source), target);
      }
    });
  }
  const edges = [...countsBySource].flatMap(([source, counts]) =>
    [...counts].map(([target, count]) => ({ source, target, count })),
  );
  return { edges: edges.sort((first, second) => second.count - first.count), nodeCounts };
}

/** Returns the first `count` of `edges`, and the commonest others that lead to their nodes. */
export function selectEdges(edges, count) {
  const selectedEdges = edges.slice(0, count);
  const drawnNodes = new Set(selectedEdges.flatMap(({ source, target }) => [source, target]));
  const reachableNodes = new Set([START, TOPIC_ENTRY]);
  const isFrontier = ({ source, target }) =>
    reachableNodes.has(source) && !reachableNodes.has(target) && drawnNodes.has(target);
  // `edges` is sorted, so an edge is added only when no selected one reaches another node.
  for (let edge; (edge = edges.find(isFrontier));) {
    reachableNodes.add(edge.target);
    if (!selectedEdges.includes(edge)) selectedEdges.push(edge);
  }
  return selectedEdges;
}

/** Returns the occurrences in `scope` of `target` after `source`. Either may be null for any. */
export function findTransitions({ conversations, topic }, layer, source, target) {
  const occurrences = [];
  for (const conversation of conversations) {
    visitTransitions(conversation, topic, layer, (sources, targets, sourceTurn, targetTurn) => {
      if ((source && !sources.includes(source)) || (target && !targets.includes(target))) return;
      if (source) occurrences.push({ conversation, turnIndex: sourceTurn });
      if (target) occurrences.push({ conversation, turnIndex: targetTurn });
    });
  }
  return occurrences;
}
