import { Search, Sparkles, TrendingDown, TrendingUp, Wrench } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Meter } from "../../../shared/components.jsx";
import { formatNumber, formatPercent } from "../../../shared/format.js";
import { useExplorer } from "../context.js";

const TRENDS = {
  new: { tone: "tool", Icon: Sparkles },
  growing: { tone: "warning", Icon: TrendingUp },
  shrinking: { tone: "info", Icon: TrendingDown },
  gone: { tone: "neutral", Icon: TrendingDown },
};

/** Returns `count` with the singular `noun` or its plural. */
export const formatCount = (count, noun) =>
  `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

export const getStepTone = ({ kind }) => (kind === "marker" ? "neutral" : kind);

/** The name of `step`, colored by its kind. It links to the step's page if `isLink`. */
export function StepChip({ step, isLink = false }) {
  const { route } = useExplorer();
  const Tag = isLink ? "a" : "span";
  const href = isLink ? route.linkTo("steps", { step: step.id }) : undefined;
  return (
    <Tag class={`chip ${getStepTone(step)}`} href={href}>
      {step.kind === "tool" && <Wrench aria-hidden="true" />}
      {step.name}
    </Tag>
  );
}

export function TrendBadge({ trend }) {
  const { tone, Icon } = TRENDS[trend];
  return (
    <span class={`badge ${tone}`}>
      <Icon aria-hidden="true" />
      {trend}
    </span>
  );
}

/** Marks a list of texts as a sample, if the page does not have every conversation's text. */
export function SampleBadge() {
  const { dataset } = useExplorer();
  if (!dataset.isSampled) return null;
  return (
    <span class="badge warning">sample of {formatCount(dataset.sampleSize, "conversation")}</span>
  );
}

export function EmptyState({ title, children }) {
  return (
    <div class="empty-state">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** A card with a `title`, and `aside` at the other end of its heading. */
export function Card({ title, aside, children }) {
  return (
    <section class="card">
      <div class="card-heading">
        <h2>{title}</h2>
        {aside && <div class="muted">{aside}</div>}
      </div>
      {children}
    </section>
  );
}

/** A link to `href` that shows `children` and their `share`. */
export function ShareRow({ href, share, children }) {
  return (
    <a class="row share-row" href={href}>
      <span class="truncate">{children}</span>
      <Meter fraction={share} />
      <span class="count">{formatPercent(share)}</span>
    </a>
  );
}

/** A search field for the URL's `q`. A search clears the parameters in `resets`. */
export function SearchField({ label, resets = {} }) {
  const { route } = useExplorer();
  const query = route.parameters.q ?? "";
  const inputRef = useRef();
  // The URL changes asynchronously, so the field follows it only when that is not from typing.
  useLayoutEffect(() => {
    if (!location.hash.includes("q=") || document.activeElement !== inputRef.current) {
      inputRef.current.value = query;
    }
  }, [query]);
  const handleInput = ({ target }) =>
    route.update({ ...resets, q: target.value }, { replaceHistory: query !== "" });
  return (
    <label class="search field">
      <Search aria-hidden="true" />
      <input
        ref={inputRef}
        type="search"
        aria-label={label}
        placeholder={label}
        onInput={handleInput}
      />
    </label>
  );
}

/** A list of `items` as `renderItem` draws them, which grows by `pageSize` on request. */
export function PagedList({
  items,
  renderItem,
  pageSize,
  minCount = 0,
  class: className = "rows",
}) {
  const [requestedCount, setRequestedCount] = useState(pageSize);
  const visibleCount = Math.max(requestedCount, minCount);
  return (
    <>
      <ul class={className}>
        {items.slice(0, visibleCount).map((item, index) => (
          <li>{renderItem(item, index)}</li>
        ))}
      </ul>
      {items.length > visibleCount && (
        <button class="button quiet small more" onClick={() => setRequestedCount(2 * visibleCount)}>
          Show more ({formatNumber(items.length - visibleCount)} left)
        </button>
      )}
    </>
  );
}

/**
 * A `list` under its `header`, beside the detail in `children`. A narrow screen shows the detail
 * only if there is a `closeHref`. Each pane scrolls to its top when its key changes.
 */
export function SplitPane({ header, list, listKey, detailKey, closeHref, children }) {
  return (
    <div class={`split ${closeHref ? "is-open" : ""}`}>
      <div class="list-pane">
        <div class="list-header">{header}</div>
        <div class="list-body" key={listKey}>
          {list}
        </div>
      </div>
      <section class="detail-pane" key={detailKey} aria-label="Detail" tabindex="0">
        <a class="back-link" href={closeHref ?? "#"}>
          ← Back to the list
        </a>
        {children}
      </section>
    </div>
  );
}
