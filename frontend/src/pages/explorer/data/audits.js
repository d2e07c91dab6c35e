// Rules of the form "one step must come before another", as `plainact audit` checks them.
import { getAgentText } from "./dataset.js";

const SUGGESTION_COUNT = 6;
const MAX_CANDIDATE_STEPS = 60;
const MIN_CONVERSATION_COUNT = 10;
const MIN_COMPLIANCE = 0.75;
const MIN_LIFT = 0.15; // over all conversations, or a greeting would be required before everything

/** Returns a Map from each step of `conversation` to its first `position` and `turnIndex`. */
export function findFirstEvents(conversation) {
  const firstEvents = new Map();
  let position = 0;
  conversation.turns.forEach((events, turnIndex) => {
    for (const event of events) {
      for (const step of Array.isArray(event) ? event : [event]) {
        if (!firstEvents.has(step)) firstEvents.set(step, { position, turnIndex });
      }
      position += 1;
    }
  });
  return firstEvents;
}

/** Returns the `checkedCount` of `conversations` that have `laterStep`, and the `violations`. */
export function checkRule(conversations, requiredStep, laterStep) {
  const violations = [];
  let checkedCount = 0;
  for (const conversation of conversations) {
    const firstEvents = findFirstEvents(conversation);
    const [required, later] = [firstEvents.get(requiredStep), firstEvents.get(laterStep)];
    if (!later) continue;
    checkedCount += 1;
    if (required?.position < later.position) continue;
    const problem = required ? "late" : "missing";
    violations.push({ conversation, turnIndices: [later.turnIndex], problem });
  }
  return { checkedCount, violations };
}

/** Returns rules that most of `conversations` keep and some break, among `steps`, commonest first. */
export function suggestRules(conversations, steps) {
  const allFirstEvents = conversations.map(findFirstEvents);
  const candidates = steps.slice(0, MAX_CANDIDATE_STEPS);
  const requiredSteps = candidates.filter(({ kind }) => kind === "request" || kind === "tool");
  const baseShares = new Map(
    requiredSteps.map((step) => [
      step,
      allFirstEvents.filter((firstEvents) => firstEvents.has(step)).length / conversations.length,
    ]),
  );
  const rules = candidates.flatMap((laterStep) => {
    const checked = allFirstEvents.filter((firstEvents) => firstEvents.has(laterStep));
    if (checked.length < MIN_CONVERSATION_COUNT) return [];
    const stepRules = requiredSteps.map((requiredStep) => {
      const { length: keptCount } = checked.filter(
        (events) => events.get(requiredStep)?.position < events.get(laterStep).position,
      );
      const compliance = keptCount / checked.length;
      const lift = compliance - baseShares.get(requiredStep);
      const violationCount = checked.length - keptCount;
      return { requiredStep, laterStep, compliance, lift, violationCount, keptCount };
    });
    return stepRules
      .filter((rule) => rule.compliance >= MIN_COMPLIANCE && rule.lift >= MIN_LIFT)
      .filter((rule) => rule.violationCount > 0);
  });
  rules.sort((first, second) => second.lift * second.keptCount - first.lift * first.keptCount);
  return rules.slice(0, SUGGESTION_COUNT);
}

/** Returns `violations` as CSV, with the columns of `plainact audit`. */
export function formatViolations(violations) {
  const rows = violations.map(({ conversation, turnIndices: [turnIndex], problem }) => {
    const topic = conversation.turnTopics?.[turnIndex] ?? conversation.topics[0];
    const subtopic = conversation.topics.find(({ parent }) => parent);
    const text = getAgentText(conversation, turnIndex);
    return [conversation.id, topic.name, subtopic?.name, turnIndex, problem, text];
  });
  const header = ["conversation_id", "topic", "subtopic", "turn", "problem", "text"];
  const lines = [header, ...rows].map((row) => `${row.map(formatCell).join(",")}\r\n`);
  return `\ufeff${lines.join("")}`; // without the byte order mark, Excel misreads UTF-8
}

/** Quotes `value`. An apostrophe keeps a spreadsheet from running text as a formula. */
function formatCell(value) {
  const text = String(value ?? "").replace(/^(?=\s*[=+\-@]|[\t\r])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}
