import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { TemplateText } from "../../../shared/components.jsx";
import { useExplorer } from "../context.js";
import { getAgentText, getUserText, throwLinkError } from "../data/dataset.js";
import { formatDate, formatDay, formatDuration } from "../data/dates.js";
import { EmptyState, PagedList, SplitPane, StepChip, formatCount } from "./common.jsx";

const PAGE_SIZE = 50;
const MIN_OPENING_WORDS = 5; // so that a greeting alone is not the preview

/**
 * Lists `matches` under `header`, beside the transcript of the one that the URL names, or else
 * `placeholder` or the first. A match has a `conversation` and the `turnIndices` to highlight. It
 * may have a `badge`, a `preview` text, a `summary`, and `renderNote(turnIndex)` for what to add to a turn.
 */
export function ConversationBrowser({ header, matches: allMatches, placeholder }) {
  const { dataset, route } = useExplorer();
  const { conversation: id, turn, ...listParameters } = route.parameters;
  const matches = useMemo(
    () =>
      allMatches.toSorted(
        (first, second) => !first.conversation.messages - !second.conversation.messages,
      ),
    [allMatches],
  );
  const index = id ? matches.findIndex(({ conversation }) => conversation.id === id) : 0;
  const match =
    matches[index] ?? (id && { conversation: dataset.findConversation(id), turnIndices: [] });
  if (turn && !match?.conversation.turns[turn]) throwLinkError("turn", turn);
  const listKey = JSON.stringify(listParameters);
  return (
    <SplitPane
      header={header}
      list={
        <PagedList
          items={matches}
          pageSize={PAGE_SIZE}
          minCount={index < 20 * PAGE_SIZE ? index + 1 : 0}
          renderItem={(item) => <ConversationRow match={item} isCurrent={item === match} />}
        />
      }
      listKey={listKey}
      detailKey={`${listKey} ${match?.conversation.id}`}
      closeHref={id && route.linkWith({ conversation: null, turn: null })}
    >
      {match ? (
        <Transcript match={match} focusIndex={turn ? Number(turn) : match.turnIndices[0]} />
      ) : (
        (placeholder ?? <EmptyState title="No conversation matches" />)
      )}
    </SplitPane>
  );
}

/** Returns the customer's first message in `conversation` that is more than a greeting. */
export function findOpening({ messages = [] }) {
  const userTexts = messages.filter((text, index) => index % 2 === 0 && text);
  return userTexts.find((text) => text.split(" ").length >= MIN_OPENING_WORDS) ?? userTexts[0];
}

function ConversationRow({ match, isCurrent }) {
  const { route } = useExplorer();
  const { conversation, turnIndices, badge, preview } = match;
  const topics = conversation.topics.filter(({ parent }) => !parent);
  return (
    <a
      class="row conversation-row"
      href={route.linkWith({ conversation: conversation.id, turn: turnIndices[0] })}
      aria-current={isCurrent ? "true" : undefined}
    >
      <span class="row-line">
        <strong>{conversation.id}</strong>
        <span class="muted truncate">{topics.map(({ name }) => name).join(", ")}</span>
        {badge ?? (conversation.date && <span class="count">{formatDay(conversation.date)}</span>)}
      </span>
      <span class="muted preview">
        {preview ?? findOpening(conversation) ?? "Text not in the sample"}
      </span>
    </a>
  );
}

function Transcript({ match, focusIndex }) {
  const { conversation, turnIndices, summary, renderNote } = match;
  const { turns, topics, date, duration, metadata = {} } = conversation;
  const focusRef = useRef();
  useLayoutEffect(() => focusRef.current?.scrollIntoView({ block: "center" }), [focusIndex]);
  const facts = [
    [...new Set(topics.map(({ name }) => name))].join(conversation.turnTopics ? ", " : " › "),
    date && formatDate(date),
    formatCount(turns.length, "turn"),
    duration && formatDuration(duration),
    ...Object.entries(metadata).map(([column, value]) => `${column}: ${value}`),
  ];
  return (
    <article class="transcript">
      <div class="transcript-heading">
        <h2>{conversation.id}</h2>
        <p class="muted">{facts.filter(Boolean).join(" · ")}</p>
        {summary}
      </div>
      {!conversation.messages && (
        <p class="notice warning">
          This conversation's text is not in the sample. These are its steps.
        </p>
      )}
      <ol>
        {turns.map((events, index) => (
          <li
            class={
              index === focusIndex || turnIndices.includes(index) ? "turn is-highlighted" : "turn"
            }
            ref={index === focusIndex ? focusRef : undefined}
          >
            <span class="turn-number count">{index}</span>
            <Message text={getUserText(conversation, index)} isUser />
            {events.map((event) => (
              <div class="event">
                {Array.isArray(event) && <Message text={getAgentText(conversation, index)} />}
                <span class="chips">
                  {[event].flat().map((step) => (
                    <StepChip step={step} isLink />
                  ))}
                </span>
              </div>
            ))}
            {renderNote?.(index)}
          </li>
        ))}
        <li class="turn">
          <Message text={getUserText(conversation, turns.length)} isUser />
        </li>
      </ol>
    </article>
  );
}

function Message({ text, isUser = false }) {
  if (!text) return null;
  return (
    <p class={isUser ? "bubble user" : "bubble"}>
      <span class="visually-hidden">{isUser ? "Customer: " : "Agent: "}</span>
      <TemplateText text={text} />
    </p>
  );
}
