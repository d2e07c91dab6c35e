import { useErrorBoundary, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Header } from "../../shared/components.jsx";
import { FilterBar } from "./components/FilterBar.jsx";
import { LegendButton } from "./components/Legend.jsx";
import { EmptyState } from "./components/common.jsx";
import { UndoBar, useEditor } from "./components/editing.jsx";
import { ExplorerContext, useExplorer } from "./context.js";
import { Dataset, LinkError, throwLinkError } from "./data/dataset.js";
import { indexOccurrences } from "./data/steps.js";
import { useRoute } from "./route.js";
import { AuditsView } from "./views/AuditsView.jsx";
import { BotView } from "./views/BotView.jsx";
import { ConversationsView } from "./views/ConversationsView.jsx";
import { FailuresView } from "./views/FailuresView.jsx";
import { FlowView } from "./views/FlowView.jsx";
import { OverviewView } from "./views/OverviewView.jsx";
import { StepsView } from "./views/StepsView.jsx";

/** Returns the views that `dataset` has, each with its `name` in URLs. */
const listViews = ({ failures, workbench }) =>
  [
    { name: "overview", label: "Overview", View: OverviewView },
    { name: "steps", label: "Steps", View: StepsView },
    { name: "flow", label: "Flow", View: FlowView },
    { name: "conversations", label: "Conversations", View: ConversationsView },
    { name: "audits", label: "Audits", View: AuditsView },
    failures && { name: "failures", label: "Failures", View: FailuresView },
    workbench && { name: "bot", label: "Bot", View: BotView },
  ].filter(Boolean);

/** The whole page. `pageData` is a PageData of analytics/explorer/page_data.py. */
export function ExplorerPage(pageData) {
  const dataset = useMemo(() => new Dataset(pageData), []);
  const route = useRoute();
  const editor = useEditor(dataset, route);
  const links = listViews(dataset).map(({ name, label }) => ({
    href: route.linkTo(name),
    label,
    isCurrent: name === route.view,
  }));
  useLayoutEffect(() => {
    document.querySelector(".header [aria-current]")?.scrollIntoView({ inline: "center" });
  }, [route.view]);
  return (
    <ExplorerContext.Provider value={{ dataset, route, editor }}>
      <Header links={dataset.workbench ? [...links, { href: "./", label: "Chat" }] : links}>
        <span class="corpus-name muted">{dataset.corpusName}</span>
        <LegendButton />
      </Header>
      <LinkErrorBoundary>
        <FilteredView />
      </LinkErrorBoundary>
      <UndoBar />
    </ExplorerContext.Provider>
  );
}

/** The filters, and the current view of the conversations that they select. */
function FilteredView() {
  const context = useExplorer();
  const { dataset, route } = context;
  const scope = useMemo(() => {
    const selection = dataset.applyFilters(route.filters);
    return { ...selection, occurrences: indexOccurrences(selection) };
  }, [JSON.stringify(route.filters)]);
  const { View } =
    listViews(dataset).find(({ name }) => name === route.view) ??
    throwLinkError("view", route.view);
  const mainRef = useRef();
  useLayoutEffect(() => void mainRef.current.scrollTo(0, 0), [route.view, scope]);
  return (
    <ExplorerContext.Provider value={{ ...context, scope }}>
      {View !== BotView && <FilterBar />}
      <main ref={mainRef}>
        {scope.conversations.length > 0 || View === BotView ? (
          <View />
        ) : (
          <EmptyState title="No conversation passes these filters">
            <a href={`#/${route.view}`}>Clear the filters</a>
          </EmptyState>
        )}
      </main>
    </ExplorerContext.Provider>
  );
}

/** Shows `children`, or the LinkError that they throw until the URL changes. */
function LinkErrorBoundary({ children }) {
  const { route } = useExplorer();
  const failedRouteRef = useRef();
  const [error] = useErrorBoundary((caughtError) => {
    failedRouteRef.current = route;
    if (!(caughtError instanceof LinkError)) reportError(caughtError);
  });
  if (!error || failedRouteRef.current !== route) return children;
  return (
    <main>
      <EmptyState title="This link does not resolve">
        <p role="alert">{error.message}</p>
        <a href="#/overview">Go to the overview</a>
      </EmptyState>
    </main>
  );
}
