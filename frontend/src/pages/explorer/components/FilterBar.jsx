import { ChevronDown } from "lucide-preact";
import { formatNumber } from "../../../shared/format.js";
import { useExplorer } from "../context.js";
import { getTopicFilter } from "../data/dataset.js";
import { addDays, formatDate } from "../data/dates.js";
import { METADATA_PREFIX } from "../route.js";
import { formatCount } from "./common.jsx";

const PERIOD_DAYS = [7, 28, 91];

/** The topic, period and metadata filters, which apply to every view. */
export function FilterBar() {
  const { dataset, route, scope } = useExplorer();
  const topic = scope.topic?.parent ?? scope.topic;
  const subtopics = topic ? dataset.listTopics(topic) : [];
  const toOptions = (topics) => topics.map(({ id, name }) => [id, name]);
  const selectedIds = getTopicFilter(scope.topic);
  const totalCount = dataset.conversations.length;
  const clearedFilters = Object.fromEntries(Object.keys(route.filters).map((key) => [key, null]));
  return (
    <section class="filter-bar" aria-label="Filters">
      <Filter
        label="Topic"
        value={selectedIds.topic}
        options={toOptions(dataset.listTopics(null))}
        onChange={(id) => route.update({ topic: id, subtopic: null, variant: null })}
      />
      {(subtopics.length > 1 || selectedIds.subtopic) && (
        <Filter
          label="Subtopic"
          value={selectedIds.subtopic}
          options={toOptions(subtopics)}
          onChange={(id) => route.update({ subtopic: id, variant: null })}
        />
      )}
      {dataset.lastDate && <PeriodFilter />}
      {[...dataset.metadataValues].map(([column, values]) => (
        <Filter
          label={column}
          value={route.filters[METADATA_PREFIX + column]}
          options={values.map((value) => [value, value])}
          onChange={(value) => route.update({ [METADATA_PREFIX + column]: value })}
        />
      ))}
      {Object.keys(clearedFilters).length > 0 && (
        <a href={route.linkWith({ ...clearedFilters, variant: null })}>Clear</a>
      )}
      <span class="count" role="status">
        {scope.conversations.length < totalCount &&
          `${formatNumber(scope.conversations.length)} of `}
        {formatCount(totalCount, "conversation")}
      </span>
    </section>
  );
}

/** A select of `options`, each a value and a name, or of all. */
function Filter({ label, value, options, onChange }) {
  return (
    <label class={`filter ${value ? "is-active" : ""}`}>
      <span>{label}</span>
      <select
        aria-label={label}
        value={value ?? ""}
        onChange={({ target }) => onChange(target.value)}
      >
        <option value="">All</option>
        {options.map(([optionValue, name]) => (
          <option value={optionValue}>{name}</option>
        ))}
      </select>
      <ChevronDown aria-hidden="true" />
    </label>
  );
}

/** Presets that end on the last day of the logs, and fields for any other period. */
function PeriodFilter() {
  const { dataset, route } = useExplorer();
  const { firstDate, lastDate } = dataset;
  const { from = "", to = "" } = route.filters;
  const period = from || to ? `${from}/${to}` : "";
  const options = new Map([
    [period || `${firstDate}/${lastDate}`, "Custom"],
    ...PERIOD_DAYS.map((dayCount) => [
      `${addDays(lastDate, 1 - dayCount)}/${lastDate}`,
      `Last ${dayCount} days to ${formatDate(lastDate)}`,
    ]),
  ]);
  const selectPeriod = (value) =>
    route.update({ from: value.split("/")[0], to: value.split("/")[1] });
  const renderDateField = (key, label, value) => (
    <label class="filter is-active">
      <span>{label}</span>
      <input
        type="date"
        max="9999-12-31"
        value={value}
        onChange={({ target }) => route.update({ [key]: target.value }, { replaceHistory: true })}
      />
    </label>
  );
  return (
    <>
      <Filter label="Period" value={period} options={[...options]} onChange={selectPeriod} />
      {options.get(period) === "Custom" && [
        renderDateField("from", "From", from),
        renderDateField("to", "To", to),
      ]}
    </>
  );
}
