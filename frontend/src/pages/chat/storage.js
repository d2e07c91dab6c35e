import { useState } from "preact/hooks";

/**
 * Returns state that the tab keeps under `key` across reloads, and a function that updates it.
 * `restore` converts the stored value, or null, to the initial state.
 */
export function useStoredState(key, restore) {
  const storageKey = `plainact:${location.pathname}:${key}`;
  const [state, setState] = useState(() => restore(JSON.parse(sessionStorage.getItem(storageKey))));
  const updateState = (update) =>
    setState((previousState) => {
      const nextState = update(previousState);
      sessionStorage.setItem(storageKey, JSON.stringify(nextState));
      return nextState;
    });
  return [state, updateState];
}
