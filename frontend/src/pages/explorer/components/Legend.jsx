import { CircleHelp } from "lucide-preact";
import { useState } from "preact/hooks";
import { Dialog } from "../../../shared/components.jsx";
import { useExplorer } from "../context.js";
import { OTHER_REPLY, TOPIC_EXIT } from "../data/dataset.js";
import { StepChip, TrendBadge, formatCount } from "./common.jsx";

const STEP_KINDS = [
  [{ name: "apologize", kind: "statement" }, "The agent says or does something."],
  [{ name: "email?", kind: "request" }, "The agent asks for something."],
  [{ name: "[price]", kind: "inform" }, "The agent gives a value."],
  [{ name: "refund", kind: "tool" }, "The agent calls a tool."],
  [OTHER_REPLY, "A reply with no step."],
  [TOPIC_EXIT, "The conversation goes on, about something else."],
];

/** A button that opens the key to the page's colors and terms. */
export function LegendButton() {
  const { dataset } = useExplorer();
  const [isOpen, setIsOpen] = useState(false);
  const renderEntry = (term, description) => [<dt>{term}</dt>, <dd>{description}</dd>];
  return (
    <>
      <button class="button quiet small" aria-label="Legend" onClick={() => setIsOpen(true)}>
        <CircleHelp aria-hidden="true" />
        <span class="wide-only">Legend</span>
      </button>
      {isOpen && (
        <Dialog title="Legend" onClose={() => setIsOpen(false)}>
          <dl class="legend">
            {STEP_KINDS.map(([step, description]) =>
              renderEntry(<StepChip step={step} />, description),
            )}
            {renderEntry(
              <TrendBadge trend="growing" />,
              "Its share rose by a quarter or more, beyond chance, from the earlier half of the conversations to the later half.",
            )}
            {renderEntry(<TrendBadge trend="new" />, "It occurs only in the later half.")}
            {renderEntry("Duration", "From the agent's first turn to the last.")}
          </dl>
          <p class="muted">
            A model assigns the steps and topics, so read the conversations behind a figure.{" "}
            {dataset.isRedacted
              ? "Personal data is replaced by tags such as [email]."
              : "Text is as logged."}{" "}
            {dataset.isSampled &&
              `Counts cover every conversation; text is from a sample of ${formatCount(dataset.sampleSize, "conversation")}.`}
          </p>
          <button class="button" onClick={() => setIsOpen(false)}>
            Close
          </button>
        </Dialog>
      )}
    </>
  );
}
