import { Graph, layout } from "@dagrejs/dagre";
import { useMemo, useState } from "preact/hooks";
import { formatNumber, formatPercent } from "../../../shared/format.js";
import { useExplorer } from "../context.js";
import { OTHER_REPLY } from "../data/dataset.js";
import { isEntryNode } from "../data/transitions.js";
import { formatCount, getStepTone } from "./common.jsx";

const CHARACTER_WIDTH = 7.6;
const NODE_PADDING = 24;
const NODE_HEIGHT = 42;
const LOOP_WIDTH = 28;
const MAX_NAME_LENGTH = 28;
const MIN_SCALE = 0.7; // a wider graph scrolls, so that its labels stay legible

const abbreviateName = ({ name }) =>
  name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH - 1)}…` : name;

/** Returns the graph of `edges`, with a position for each node and a polyline for each edge. */
function layOutGraph(edges) {
  const graph = new Graph().setGraph({
    nodesep: 22,
    edgesep: 12,
    ranksep: 34,
    marginx: 12,
    marginy: 8,
  });
  const steps = [...new Set(edges.flatMap(({ source, target }) => [source, target]))];
  const getKey = (step) => `node${steps.indexOf(step)}`;
  for (const edge of edges) {
    for (const step of [edge.source, edge.target]) {
      const width = Math.max(8, abbreviateName(step).length) * CHARACTER_WIDTH + NODE_PADDING;
      graph.setNode(getKey(step), { step, width, height: NODE_HEIGHT });
    }
    const labelSize = { width: 8 * formatNumber(edge.count).length, height: 14, labelpos: "c" };
    graph.setEdge(getKey(edge.source), getKey(edge.target), { edge, ...labelSize });
  }
  layout(graph);
  for (const key of graph.edges().filter(({ v, w }) => v === w)) {
    Object.assign(graph.edge(key), layOutLoop(graph.node(key.v)));
  }
  return graph;
}

/** Returns the `points` and label position of a loop to the right of a node. Dagre's is detached. */
function layOutLoop({ x, y, width }) {
  const [left, right] = [x + width / 2, x + width / 2 + LOOP_WIDTH];
  const [top, bottom] = [y - NODE_HEIGHT / 3, y + NODE_HEIGHT / 3];
  const corners = [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
  return { points: corners.map(([x, y]) => ({ x, y })), x: right + LOOP_WIDTH / 2, y };
}

/** Returns a smooth SVG path from the first of `points` to the last. */
function formatPath([first, ...points]) {
  const segments = points.slice(0, -1).map(({ x, y }, index) => {
    const next = points[index + 1];
    const isLast = index === points.length - 2;
    return `Q${x},${y} ${isLast ? `${next.x},${next.y}` : `${(x + next.x) / 2},${(y + next.y) / 2}`}`;
  });
  return `M${first.x},${first.y}${segments.join("")}`;
}

/** Draws `edges` of `layer`. Each node and arrow links to the conversations behind it. */
export function FlowGraph({ edges, nodeCounts, layer }) {
  const { route } = useExplorer();
  const graph = useMemo(() => layOutGraph(edges), [edges]);
  const [activeStep, setActiveStep] = useState(null);
  const { width, height } = graph.graph();
  const renderEdge = ({ edge: { source, target, count }, points, x, y }) => {
    const label = `${source.name} then ${target.name}: ${formatCount(count, "time")}, ${formatPercent(count / nodeCounts.get(source))} of ${source.name}`;
    const isDimmed = activeStep && activeStep !== source && activeStep !== target;
    const path = formatPath(points);
    return (
      <a
        class={`edge ${isDimmed ? "is-dimmed" : ""}`}
        href={route.linkTo("conversations", { source: source.id, target: target.id, layer })}
      >
        <title>{label}</title>
        <path class="hit-area" d={path} />
        <path
          d={path}
          stroke-width={1 + (4 * count) / edges[0].count}
          marker-end="url(#arrowhead)"
        />
        <text x={x} y={y}>
          {formatNumber(count)}
        </text>
      </a>
    );
  };
  const renderNode = ({ step, x, y, width: nodeWidth }) => (
    <a
      class={`node ${getStepTone(step)}`}
      href={route.linkTo("conversations", {
        [isEntryNode(step) ? "source" : "target"]: step.id,
        layer,
      })}
      onPointerEnter={() => setActiveStep(step)}
      onPointerLeave={() => setActiveStep(null)}
    >
      <title>{`${step.name}: ${formatCount(nodeCounts.get(step), "time")}`}</title>
      <rect
        x={x - nodeWidth / 2}
        y={y - NODE_HEIGHT / 2}
        width={nodeWidth}
        height={NODE_HEIGHT}
        rx={step.kind === "marker" && step !== OTHER_REPLY ? NODE_HEIGHT / 2 : 9}
      />
      <text x={x} y={y - 7}>
        {abbreviateName(step)}
      </text>
      <text class="node-count" x={x} y={y + 9}>
        {formatNumber(nodeCounts.get(step))}
      </text>
    </a>
  );
  return (
    <div class="flow-graph">
      <svg
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: `${width}px`, minWidth: `${MIN_SCALE * width}px` }}
      >
        <marker
          id="arrowhead"
          viewBox="0 0 10 10"
          refX="8"
          refY="5"
          markerWidth="11"
          markerHeight="11"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0L10 5L0 10Z" />
        </marker>
        {graph.edges().map((key) => renderEdge(graph.edge(key)))}
        {graph.nodes().map((key) => renderNode(graph.node(key)))}
      </svg>
    </div>
  );
}
