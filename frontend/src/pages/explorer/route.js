// The URL fragment, "#/VIEW?PARAMETERS", holds the whole view, so links, reload and Back work.
import { useEffect, useState } from "preact/hooks";

export const METADATA_PREFIX = "meta.";
const FILTER_KEYS = ["topic", "subtopic", "from", "to"];

export const isFilterKey = (key) => FILTER_KEYS.includes(key) || key.startsWith(METADATA_PREFIX);

/** A `view` and its `parameters`, an object of strings. */
export class Route {
  constructor(hash) {
    const [, view, query] = hash.match(/^#?\/?([^?]*)\??(.*)$/s);
    this.view = view || "overview";
    this.parameters = Object.fromEntries(new URLSearchParams(query));
    this.filters = Object.fromEntries(
      Object.entries(this.parameters).filter(([key]) => isFilterKey(key)),
    );
  }

  /** Returns the URL of `view` with `parameters`, under the current filters. */
  linkTo(view, parameters = {}) {
    return formatHash(view, { ...this.filters, ...parameters });
  }

  /** Returns the current URL with `changes`. An empty value removes its parameter. */
  linkWith(changes) {
    return formatHash(this.view, { ...this.parameters, ...changes });
  }

  /** Applies `changes`, and closes the open conversation, which may no longer be listed. */
  update(changes, { replaceHistory = false } = {}) {
    const hash = this.linkWith({ conversation: null, turn: null, ...changes });
    if (replaceHistory) location.replace(hash);
    else location.assign(hash);
  }
}

function formatHash(view, parameters) {
  const entries = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return entries.length ? `#/${view}?${new URLSearchParams(entries)}` : `#/${view}`;
}

/** Returns the current Route, and renders again when it changes. */
export function useRoute() {
  const [route, setRoute] = useState(() => new Route(location.hash));
  useEffect(() => {
    const handleChange = () => setRoute(new Route(location.hash));
    handleChange();
    addEventListener("hashchange", handleChange);
    return () => removeEventListener("hashchange", handleChange);
  }, []);
  return route;
}
