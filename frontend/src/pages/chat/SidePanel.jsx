import { ChevronRight } from "lucide-preact";
import { formatNumber } from "../../shared/format.js";
import { isWideScreen } from "./layout.js";
import { getCallTitle, listCalls } from "./calls.js";
import { ValueList } from "./ValueList.jsx";

/** The calls of the whole conversation and the dialogue state, as of `reply`. */
export function SidePanel({ reply }) {
  const calls = listCalls(reply);
  const states = Object.entries(reply?.state ?? {}).filter(
    ([, slots]) => Object.keys(slots).length > 0,
  );
  return (
    <aside class="side-panel" aria-label="What stands" tabIndex={0}>
      <details open={isWideScreen()}>
        <summary>
          <ChevronRight /> What stands <span class="badge neutral">{calls.length}</span>
        </summary>
        <h2 class="section-label">Bookings and calls</h2>
        {calls.length === 0 && <p class="muted">Nothing has been done.</p>}
        {calls.map((call) => (
          <article class="card call">
            <h3>
              {getCallTitle(call)}
              <span class={`badge ${call.tone}`}>{call.label}</span>
            </h3>
            <ValueList values={call.arguments} />
            <ValueList values={call.result} />
          </article>
        ))}
        <h2 class="section-label">What the bot understood</h2>
        {states.length === 0 && <p class="muted">No values yet.</p>}
        {states.map(([domain, slots]) => (
          <article class="card state">
            <h3>
              {domain}
              {domain === reply.domain && reply.match_count !== null && (
                <span class="badge info">
                  {formatNumber(reply.match_count)} {reply.match_count === 1 ? "match" : "matches"}
                </span>
              )}
            </h3>
            <ValueList values={slots} />
            {domain === reply.domain && reply.entity && (
              <details>
                <summary>
                  <ChevronRight /> The one on offer
                </summary>
                <ValueList values={reply.entity} />
              </details>
            )}
          </article>
        ))}
      </details>
    </aside>
  );
}
