import { createContext } from "preact";
import { useContext } from "preact/hooks";

/** Holds the `dataset`, the `route`, the `scope` that its filters select, and the `editor`. */
export const ExplorerContext = createContext();
export const useExplorer = () => useContext(ExplorerContext);
