import { useMemo } from "preact/hooks";
import { ActionChips, TemplateText } from "../../../shared/components.jsx";
import { formatNumber } from "../../../shared/format.js";
import { ConversationBrowser } from "../components/ConversationBrowser.jsx";
import { EmptyState, formatCount } from "../components/common.jsx";
import { useExplorer } from "../context.js";
import { throwLinkError } from "../data/dataset.js";

const STAGE_DESCRIPTIONS = new Map([
  ["tracking", "The bot misread what the customer wants."],
  ["planning", "The bot did not plan the steps that were needed."],
  ["realisation", "The bot planned the steps, but its wording left one out."],
]);

/** Returns `failure` as a match of ConversationBrowser. Only the turns with a miss are marked. */
function createMatch({ conversation, stage, misses: unsortedMisses, turns }, route) {
  const misses = unsortedMisses.toSorted((first, second) => first.turnIndex - second.turnIndex);
  const renderNote = (index) => (
    <>
      {turns[index] && (
        <div class="event prediction">
          <p class="bubble">
            <span class="section-label">Bot</span> <TemplateText text={turns[index].response} />
          </p>
          <ActionChips words={turns[index].action} />
        </div>
      )}
      {misses
        .filter(({ turnIndex }) => turnIndex === index)
        .map(({ description }) => (
          <p class="notice error">{description}</p>
        ))}
    </>
  );
  const summary = (
    <div class="failure-summary">
      <span class="muted">{STAGE_DESCRIPTIONS.get(stage)}</span>
      {misses.map(({ description, turnIndex }) => (
        <a href={route.linkWith({ conversation: conversation.id, turn: turnIndex })}>
          Turn {turnIndex}, {description}
        </a>
      ))}
    </div>
  );
  return {
    conversation,
    turnIndices: misses.map(({ turnIndex }) => turnIndex),
    badge: <span class="badge neutral">{stage}</span>,
    preview: misses.map(({ description }) => description).join("; "),
    summary,
    renderNote,
  };
}

/** The conversations in which the bot's predicted replies miss a goal, with the turn at fault. */
export function FailuresView() {
  const { dataset, route, scope } = useExplorer();
  const { stage } = route.parameters;
  if (stage && !STAGE_DESCRIPTIONS.has(stage)) throwLinkError("stage", stage);
  const failures = useMemo(() => {
    const selected = new Set(scope.conversations);
    return dataset.failures
      .map((failure) => ({ ...failure, conversation: dataset.conversations[failure.conversation] }))
      .filter(({ conversation }) => selected.has(conversation));
  }, [scope]);
  const selectFailures = (name) => failures.filter((failure) => !name || failure.stage === name);
  const matches = useMemo(
    () => selectFailures(stage).map((failure) => createMatch(failure, route)),
    [failures, stage],
  );
  const header = (
    <>
      <h1>{formatCount(failures.length, "failure")}</h1>
      <nav class="button-row" aria-label="Stage at fault">
        {[undefined, ...STAGE_DESCRIPTIONS.keys()].map((name) => (
          <a
            class="button small pill"
            href={route.linkTo("failures", { stage: name })}
            aria-current={name === stage ? "true" : undefined}
          >
            {name ? `${name} ${formatNumber(selectFailures(name).length)}` : "all"}
          </a>
        ))}
      </nav>
    </>
  );
  return (
    <ConversationBrowser
      header={header}
      matches={matches}
      placeholder={<EmptyState title="No failures here" />}
    />
  );
}
