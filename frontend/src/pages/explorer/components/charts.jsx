import { formatNumber } from "../../../shared/format.js";
import { useExplorer } from "../context.js";
import { addDays, formatDate, formatDay } from "../data/dates.js";
import { formatCount } from "./common.jsx";

const MAX_AXIS_LABELS = 7;
const MAX_VALUE_LABELS = 16;

/** A decorative line of `counts`, from zero to their maximum. */
export function Sparkline({ counts }) {
  const maxCount = Math.max(1, ...counts);
  const points = counts
    .map((count, index) => `${(100 * index) / (counts.length - 1)},${23 - (21 * count) / maxCount}`)
    .join(" ");
  return (
    <svg class="sparkline" viewBox="0 0 100 24" preserveAspectRatio="none" aria-hidden="true">
      <polygon points={`0,24 ${points} 100,24`} />
      <polyline points={points} />
    </svg>
  );
}

/** A column of `counts` for each week of `mondays`, which filters by that week. */
export function WeeklyChart({ mondays, counts }) {
  const { dataset, route } = useExplorer();
  const maxCount = Math.max(1, ...counts);
  const labelStride = Math.ceil(mondays.length / MAX_AXIS_LABELS);
  const { from = dataset.firstDate, to = dataset.lastDate } = route.filters;
  return (
    <div class="weekly-chart">
      {mondays.map((monday, index) => {
        const sunday = addDays(monday, 6);
        const isPartial = monday < from || sunday > to || sunday > dataset.lastDate;
        const label = `${isPartial ? "Part of the week" : "Week"} of ${formatDate(monday)}: ${formatCount(counts[index], "conversation")}`;
        return (
          <a href={route.linkWith({ from: monday, to: sunday })} title={label}>
            <span class="visually-hidden">{label}</span>
            <b aria-hidden="true">
              {mondays.length <= MAX_VALUE_LABELS && formatNumber(counts[index])}
            </b>
            <i
              class={isPartial ? "is-partial" : ""}
              style={{ "--fraction": counts[index] / maxCount }}
            />
            <small aria-hidden="true">{index % labelStride === 0 && formatDay(monday)}</small>
          </a>
        );
      })}
    </div>
  );
}
