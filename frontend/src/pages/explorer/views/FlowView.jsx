import { useMemo } from "preact/hooks";
import { formatNumber, formatPercent } from "../../../shared/format.js";
import { FlowGraph } from "../components/FlowGraph.jsx";
import { Card, PagedList, ShareRow, StepChip, formatCount } from "../components/common.jsx";
import { useExplorer } from "../context.js";
import { getTopicFilter, throwLinkError } from "../data/dataset.js";
import { listConversations } from "../data/steps.js";
import { LAYERS, countTransitions, selectEdges } from "../data/transitions.js";
import { getWorkflow } from "../data/workflows.js";

const DEFAULT_EDGE_COUNT = 24;
const MAX_EDGE_COUNT = 100;
const VARIANT_PAGE_SIZE = 6;
const MAX_TOPIC_LINKS = 12;

const sumCounts = (edges) => edges.reduce((total, { count }) => total + count, 0);

/** A topic's commonest transitions as a graph, and the variants of its usual sequence. */
export function FlowView() {
  const { dataset, route, scope } = useExplorer();
  const { layer = "steps", arrows = DEFAULT_EDGE_COUNT } = route.parameters;
  if (!Object.hasOwn(LAYERS, layer)) throwLinkError("layer", layer);
  if (!/^[1-9]\d*$/.test(arrows)) throwLinkError("number of arrows", arrows);
  const { edges, nodeCounts } = useMemo(() => countTransitions(scope, layer), [scope, layer]);
  const topCount = Math.min(arrows, MAX_EDGE_COUNT, edges.length);
  const drawnEdges = useMemo(() => selectEdges(edges, topCount), [edges, topCount]);
  const linkCount = drawnEdges.length - topCount;
  const hasKind = (kind) => dataset.steps.some((step) => step.kind === kind);
  const layerNames = ["steps", hasKind("inform") && "values", hasKind("tool") && "tools"];
  const childTopics = dataset.listTopics(scope.topic);
  return (
    <div class="page">
      <div class="page-heading">
        <h1>Flow of {scope.topic?.name ?? "all topics"}</h1>
      </div>
      {childTopics.length > 1 && (
        <nav class="button-row" aria-label="Narrow by topic">
          {childTopics.slice(0, MAX_TOPIC_LINKS).map((topic) => (
            <a class="button small pill" href={route.linkWith(getTopicFilter(topic))}>
              <span class="truncate">{topic.name}</span>
            </a>
          ))}
        </nav>
      )}
      <div class="columns">
        <section class="card" aria-label="Flow graph">
          <div class="flow-controls">
            <p class="coverage">
              <strong>
                {formatPercent(sumCounts(drawnEdges) / sumCounts(edges))} of all transitions
              </strong>
              <span class="muted">
                The {topCount} commonest of {formatCount(edges.length, "arrow")}
                {linkCount > 0 && `, and ${linkCount} to connect them`}
              </span>
            </p>
            <input
              type="range"
              aria-label="Arrows"
              min="1"
              max={Math.min(edges.length, MAX_EDGE_COUNT)}
              value={topCount}
              onInput={({ target }) =>
                route.update({ arrows: target.value }, { replaceHistory: true })
              }
            />
            <select
              class="field"
              aria-label="Show"
              value={layer}
              onChange={({ target }) => route.update({ layer: target.value })}
            >
              {layerNames.filter(Boolean).map((name) => (
                <option value={name}>{LAYERS[name].label}</option>
              ))}
            </select>
          </div>
          <FlowGraph edges={drawnEdges} nodeCounts={nodeCounts} layer={layer} />
          <p class="muted footnote">
            An arrow counts how often one step comes directly after another. A chain of arrows need
            not occur in one conversation; a variant does.
          </p>
        </section>
        <Workflow />
      </div>
    </div>
  );
}

function Workflow() {
  const { dataset, route, scope } = useExplorer();
  const { usualSteps, variants } = useMemo(() => getWorkflow(dataset, scope), [scope]);
  if (usualSteps.length === 0) {
    return (
      <Card title="Usual sequence">
        <p class="muted">No step occurs in half of these conversations. Narrow the topic.</p>
      </Card>
    );
  }
  const renderStep = (step) => {
    const { length } = listConversations(scope.occurrences.get(step) ?? []);
    const href = route.linkTo("conversations", { step: step.id });
    return (
      <ShareRow href={href} share={length / scope.conversations.length}>
        <StepChip step={step} />
      </ShareRow>
    );
  };
  const renderVariant = ({ id, steps, conversations }) => {
    const skippedSteps = usualSteps.filter((step) => !steps.includes(step));
    const isReordered = usualSteps
      .filter((step) => steps.includes(step))
      .some((step, index) => step !== steps[index]);
    const renderChips = (items) => items.map((step) => <StepChip step={step} />);
    return (
      <a class="row variant" href={route.linkTo("conversations", { variant: id })}>
        <strong>{formatPercent(conversations.length / scope.conversations.length)}</strong>
        <span class="chips">
          {isReordered && ["In another order:", renderChips(steps)]}
          {!isReordered &&
            (skippedSteps.length ? ["Without", renderChips(skippedSteps)] : "The usual sequence")}
        </span>
        <span class="count">{formatNumber(conversations.length)}</span>
      </a>
    );
  };
  return (
    <div class="stack">
      <Card title="Usual sequence" aside="share of conversations">
        <PagedList items={usualSteps} pageSize={usualSteps.length} renderItem={renderStep} />
      </Card>
      <Card title="Variants" aside="conversations">
        <PagedList
          items={variants.filter(({ conversations }) => conversations.length)}
          pageSize={VARIANT_PAGE_SIZE}
          renderItem={renderVariant}
        />
      </Card>
    </div>
  );
}
