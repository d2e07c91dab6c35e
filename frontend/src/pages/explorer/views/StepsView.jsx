import { useMemo } from "preact/hooks";
import { Meter, TemplateText } from "../../../shared/components.jsx";
import { formatNumber, formatPercent } from "../../../shared/format.js";
import {
  Card,
  EmptyState,
  PagedList,
  SampleBadge,
  SearchField,
  ShareRow,
  SplitPane,
  StepChip,
  formatCount,
} from "../components/common.jsx";
import { EditButtons } from "../components/editing.jsx";
import { useExplorer } from "../context.js";
import { groupByKeys } from "../data/collections.js";
import { getTopicFilter, isTurnInTopic, throwLinkError } from "../data/dataset.js";
import { listConversations } from "../data/steps.js";
import { countTransitions } from "../data/transitions.js";
import { countMatchingTurns, createMatcher, listWordings } from "../data/wordings.js";

const STEP_PAGE_SIZE = 200;
const WORDING_PAGE_SIZE = 8;
const NEIGHBOR_PAGE_SIZE = 6;
const KIND_DESCRIPTIONS = {
  statement: "Statement",
  request: "Question",
  inform: "Value given",
  tool: "Tool call",
};

/** Returns the rows of the steps whose name or wordings have `query`, most relevant first. */
function searchSteps(dataset, scope, query) {
  const rows = dataset.steps
    .map((step) => ({ step, count: scope.occurrences.get(step)?.length ?? 0 }))
    .filter(({ count }) => count > 0 || scope.conversations.length === dataset.conversations.length)
    .sort((first, second) => second.count - first.count);
  if (!query) return rows;
  const isMatch = createMatcher(query);
  const matchCounts = countMatchingTurns(scope.occurrences, isMatch);
  // A step is relevant if many of the matching turns have it, and many of its turns match.
  const scoreRow = ({ step, count, matchCount }) =>
    isMatch(step.name) ? Number.MAX_VALUE : matchCount ** 2 / count;
  return rows
    .map((row) => ({ ...row, matchCount: matchCounts.get(row.step) ?? 0 }))
    .filter(({ step, matchCount }) => matchCount > 0 || isMatch(step.name))
    .sort((first, second) => scoreRow(second) - scoreRow(first));
}

/** Every step on its own, with its wordings, its neighbors and its conversations. */
export function StepsView() {
  const { dataset, route, scope } = useExplorer();
  const { step: id, q: rawQuery = "" } = route.parameters;
  const query = rawQuery.trim();
  const rows = useMemo(() => searchSteps(dataset, scope, query), [scope, query]);
  const step = id ? dataset.findStep(id) : rows[0]?.step;
  if (step?.kind === "marker") throwLinkError("step", id);
  const maxCount = Math.max(1, ...rows.map(({ count }) => count));
  const renderRow = (row) => (
    <a
      class="row share-row"
      href={route.linkWith({ step: row.step.id })}
      aria-current={row.step === step ? "true" : undefined}
    >
      <span class="truncate">
        <StepChip step={row.step} />
      </span>
      {row.matchCount ? (
        <span class="count">{formatNumber(row.matchCount)} of</span>
      ) : (
        <Meter fraction={row.count / maxCount} />
      )}
      <span class="count">{formatNumber(row.count)}</span>
    </a>
  );
  const listKey = JSON.stringify([query, route.filters]);
  return (
    <SplitPane
      header={
        <>
          <SearchField label="Search steps and wordings" resets={{ step: null }} />
          <div class="row-line">
            <h1 class="section-label">{formatCount(rows.length, "step")}</h1>
            {query && <SampleBadge />}
            <span class="count">{query ? "matching turns" : "turns"}</span>
          </div>
          <EditButtons target={null} />
        </>
      }
      list={<PagedList items={rows} pageSize={STEP_PAGE_SIZE} renderItem={renderRow} />}
      listKey={listKey}
      detailKey={`${listKey} ${step?.id}`}
      closeHref={id && route.linkWith({ step: null })}
    >
      {step ? (
        <StepDetail step={step} query={query} />
      ) : (
        <EmptyState title={`No step or wording has “${query}”`} />
      )}
    </SplitPane>
  );
}

function StepDetail({ step, query }) {
  const { route, scope } = useExplorer();
  const occurrences = scope.occurrences.get(step) ?? [];
  const conversations = listConversations(occurrences);
  const layer = step.kind === "inform" ? "values" : "steps";
  const transitions = useMemo(() => countTransitions(scope, layer), [scope, layer]);
  const share = formatPercent(conversations.length / scope.conversations.length);
  return (
    <div class="page">
      <div class="page-heading">
        <h2 class="step-title">
          <StepChip step={step} />
        </h2>
        <span class="muted">
          {KIND_DESCRIPTIONS[step.kind]} · {formatCount(occurrences.length, "turn")} · {share} of
          conversations
        </span>
        <div class="button-row">
          <a class="button primary small" href={route.linkTo("conversations", { step: step.id })}>
            Read {formatCount(conversations.length, "conversation")}
          </a>
          <EditButtons target={step} />
        </div>
      </div>
      {step.isForbidden && (
        <p class="notice error">
          Forbidden: the bot never takes this step, and labels leave it out.
        </p>
      )}
      {occurrences.length > 0 && (
        <>
          {step.kind !== "tool" && <Wordings step={step} occurrences={occurrences} query={query} />}
          <div class="columns even">
            <Neighbors
              title="Comes after"
              step={step}
              side="source"
              layer={layer}
              transitions={transitions}
            />
            <Neighbors
              title="Is followed by"
              step={step}
              side="target"
              layer={layer}
              transitions={transitions}
            />
          </div>
          <TopicShares step={step} occurrences={occurrences} />
        </>
      )}
    </div>
  );
}

function Wordings({ step, occurrences, query }) {
  const { dataset, route } = useExplorer();
  const allWordings = useMemo(() => listWordings(dataset, step, occurrences), [occurrences]);
  const isMatch = createMatcher(query);
  const matchingWordings = query ? allWordings.filter(({ text }) => isMatch(text)) : [];
  const renderRow = ({ key, text, occurrences: { length } }) => (
    <a class="row row-line" href={route.linkTo("conversations", { step: step.id, wording: key })}>
      <span class="preview">
        <TemplateText text={text} />
      </span>
      <span class="count">{formatNumber(length)}</span>
    </a>
  );
  const isFiltered = matchingWordings.length > 0;
  return (
    <Card title={isFiltered ? `Wordings with “${query}”` : "Wordings"} aside={<SampleBadge />}>
      <PagedList
        items={isFiltered ? matchingWordings : allWordings}
        pageSize={WORDING_PAGE_SIZE}
        renderItem={renderRow}
      />
    </Card>
  );
}

/** The steps on one `side` of `step`. A reply has several steps, so shares can exceed 100% in sum. */
function Neighbors({ title, step, side, layer, transitions }) {
  const { route } = useExplorer();
  const edges = transitions.edges.filter(
    (edge) => edge[side === "source" ? "target" : "source"] === step,
  );
  const renderRow = (edge) => {
    const share = edge.count / transitions.nodeCounts.get(step);
    const parameters = { source: edge.source.id, target: edge.target.id, layer };
    return (
      <ShareRow href={route.linkTo("conversations", parameters)} share={share}>
        <StepChip step={edge[side]} />
      </ShareRow>
    );
  };
  return (
    <Card title={title} aside="share of this step">
      <PagedList items={edges} pageSize={NEIGHBOR_PAGE_SIZE} renderItem={renderRow} />
    </Card>
  );
}

function TopicShares({ step, occurrences }) {
  const { route, scope } = useExplorer();
  const listTopics = ({ topics }) => topics.filter(({ parent }) => parent === scope.topic);
  const totals = groupByKeys(scope.conversations, listTopics);
  if (totals.size < 2) return null;
  const groups = groupByKeys(occurrences, ({ conversation, turnIndex }) =>
    listTopics(conversation).filter((topic) => isTurnInTopic(conversation, turnIndex, topic)),
  );
  const rows = [...groups]
    .map(([topic, group]) => ({
      topic,
      share: listConversations(group).length / totals.get(topic).length,
    }))
    .sort((first, second) => second.share - first.share);
  const renderRow = ({ topic, share }) => (
    <ShareRow
      href={route.linkTo("conversations", { ...getTopicFilter(topic), step: step.id })}
      share={share}
    >
      {topic.name}
    </ShareRow>
  );
  return (
    <Card title="By topic" aside="share of the topic's conversations">
      <PagedList items={rows} pageSize={NEIGHBOR_PAGE_SIZE} renderItem={renderRow} />
    </Card>
  );
}
