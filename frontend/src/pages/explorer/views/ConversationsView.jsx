import { useMemo } from "preact/hooks";
import { ConversationBrowser } from "../components/ConversationBrowser.jsx";
import { SampleBadge, SearchField, StepChip, formatCount } from "../components/common.jsx";
import { useExplorer } from "../context.js";
import { isTurnInTopic, throwLinkError } from "../data/dataset.js";
import { groupOccurrences } from "../data/steps.js";
import { LAYERS, findTransitions } from "../data/transitions.js";
import { createMatcher, listWordings } from "../data/wordings.js";
import { getWorkflow } from "../data/workflows.js";

/** Returns the `matches` of the URL's `parameters`, and a `description` unless that is all. */
function selectMatches(dataset, scope, parameters) {
  if (parameters.step) return selectByStep(dataset, scope, parameters);
  if (parameters.source || parameters.target) return selectByTransition(dataset, scope, parameters);
  if (parameters.variant) return selectByVariant(dataset, scope, parameters);
  return {
    matches: scope.conversations.map((conversation) => ({ conversation, turnIndices: [] })),
  };
}

function selectByStep(dataset, scope, { step: id, wording: key }) {
  const step = dataset.findStep(id);
  const occurrences = scope.occurrences.get(step) ?? [];
  if (!key)
    return { matches: groupOccurrences(occurrences), description: <StepChip step={step} isLink /> };
  const wording = listWordings(dataset, step, occurrences).find((item) => item.key === key);
  return {
    matches: groupOccurrences(wording?.occurrences ?? []),
    description: [
      <StepChip step={step} isLink />,
      <q class="preview">{wording?.text ?? key}</q>,
      <SampleBadge />,
    ],
  };
}

function selectByTransition(
  dataset,
  scope,
  { source: sourceId, target: targetId, layer = "steps" },
) {
  if (!Object.hasOwn(LAYERS, layer)) throwLinkError("layer", layer);
  const [source, target] = [sourceId, targetId].map((id) => id && dataset.findStep(id));
  const renderStep = (step) => step && <StepChip step={step} isLink={step.kind !== "marker"} />;
  return {
    matches: groupOccurrences(findTransitions(scope, layer, source, target)),
    description: [renderStep(source), source && target && <span>then</span>, renderStep(target)],
  };
}

function selectByVariant(dataset, scope, { variant: id }) {
  const variant =
    getWorkflow(dataset, scope).variants.find((item) => item.id === id) ??
    throwLinkError("variant", id);
  const findTurns = (conversation) =>
    variant.steps.map((step) =>
      conversation.turns.findIndex(
        (events, index) =>
          isTurnInTopic(conversation, index, scope.topic) && events.flat().includes(step),
      ),
    );
  return {
    matches: variant.conversations.map((conversation) => ({
      conversation,
      turnIndices: findTurns(conversation).sort((first, second) => first - second),
    })),
    description: variant.steps.length
      ? variant.steps.map((step) => <StepChip step={step} isLink />)
      : "none of the usual steps",
  };
}

/** Returns those of `matches` that have `query` in their id or text, at the turns that have it. */
function searchMatches(matches, query) {
  const isMatch = createMatcher(query);
  return matches.flatMap((match) => {
    const { id, messages = [], turns } = match.conversation;
    const indices = messages.flatMap((text, index) => (isMatch(text) ? index : []));
    if (indices.length === 0) return isMatch(id) ? match : [];
    const turnIndices = indices.map((index) => Math.min(Math.floor(index / 2), turns.length - 1));
    return { ...match, turnIndices, preview: messages[indices[0]] };
  });
}

/** All conversations, or those behind a step, a wording, an arrow or a variant. */
export function ConversationsView() {
  const { dataset, route, scope } = useExplorer();
  const { conversation, turn, q: rawQuery = "", ...selector } = route.parameters;
  const query = rawQuery.trim();
  const selection = useMemo(
    () => selectMatches(dataset, scope, selector),
    [scope, JSON.stringify(selector)],
  );
  const matches = useMemo(
    () => (query ? searchMatches(selection.matches, query) : selection.matches),
    [selection, query],
  );
  const header = (
    <>
      <SearchField label="Search text and ids" />
      {selection.description && (
        <div class="selection">
          <span class="chips">{selection.description}</span>
          <a href={route.linkTo("conversations")}>Show all</a>
        </div>
      )}
      <div class="row-line">
        <h1 class="section-label">{formatCount(matches.length, "conversation")}</h1>
        {query && <SampleBadge />}
      </div>
    </>
  );
  return <ConversationBrowser header={header} matches={matches} />;
}
