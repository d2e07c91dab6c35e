import { Download } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { formatNumber, formatPercent } from "../../../shared/format.js";
import { ConversationBrowser } from "../components/ConversationBrowser.jsx";
import { Card, EmptyState, StepChip, formatCount } from "../components/common.jsx";
import { useExplorer } from "../context.js";
import { checkRule, formatViolations, suggestRules } from "../data/audits.js";

const STEP_GROUPS = { tool: "Tool calls", request: "Questions", statement: "Statements" };

function downloadViolations(violations) {
  const href = URL.createObjectURL(new Blob([formatViolations(violations)], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "audit.csv" }).click();
  URL.revokeObjectURL(href);
}

/** Returns the result of checkRule, with what ConversationBrowser shows of each violation. */
function runAudit(scope, requiredStep, laterStep) {
  const { checkedCount, violations } = checkRule(scope.conversations, requiredStep, laterStep);
  const annotateViolation = (violation) => ({
    ...violation,
    badge: (
      <span class={`badge ${violation.problem === "late" ? "warning" : "error"}`}>
        {violation.problem}
      </span>
    ),
    renderNote: (turnIndex) =>
      turnIndex === violation.turnIndices[0] && (
        <p class="notice error">
          <StepChip step={laterStep} /> happens here, and <StepChip step={requiredStep} />
          {violation.problem === "late" ? "does not come earlier." : "never does."}
        </p>
      ),
  });
  return { checkedCount, violations: violations.map(annotateViolation) };
}

/** Builds the rule that one step comes before another, and lists the conversations that break it. */
export function AuditsView() {
  const { dataset, route, scope } = useExplorer();
  const [requiredStep, laterStep] = ["require", "before"].map(
    (key) => route.parameters[key] && dataset.findStep(route.parameters[key]),
  );
  const result = useMemo(
    () =>
      requiredStep && laterStep && requiredStep !== laterStep
        ? runAudit(scope, requiredStep, laterStep)
        : null,
    [scope, requiredStep, laterStep],
  );
  const header = (
    <>
      <h1>Audit a rule</h1>
      <StepSelect parameter="require" label="Require" step={requiredStep} otherStep={laterStep} />
      <StepSelect parameter="before" label="Before" step={laterStep} otherStep={requiredStep} />
      {result && (
        <div class="audit-result">
          <p role="status">
            <strong>
              {formatNumber(result.violations.length)} of {formatNumber(result.checkedCount)}
            </strong>
            <span class="muted">conversations break the rule</span>
          </p>
          <button
            class="button small"
            disabled={result.violations.length === 0}
            onClick={() => downloadViolations(result.violations)}
          >
            <Download aria-hidden="true" />
            Download CSV
          </button>
        </div>
      )}
    </>
  );
  const placeholder = result ? (
    <EmptyState title="No conversation breaks this rule" />
  ) : (
    <Suggestions />
  );
  return (
    <ConversationBrowser
      header={header}
      matches={result?.violations ?? []}
      placeholder={placeholder}
    />
  );
}

/** Chooses the `step` of the URL's `parameter`, which cannot be `otherStep`. */
function StepSelect({ parameter, label, step, otherStep }) {
  const { dataset, route } = useExplorer();
  const steps = dataset.steps.toSorted((first, second) => first.name.localeCompare(second.name));
  const stepsByKind = Object.groupBy(steps, ({ kind }) => kind);
  return (
    <label class="labeled-field">
      <span>{label}</span>
      <select
        class="field"
        aria-label={label}
        value={step?.id ?? ""}
        onChange={({ target }) => route.update({ [parameter]: target.value })}
      >
        <option value="">Choose a step</option>
        {Object.entries(STEP_GROUPS).map(
          ([kind, groupLabel]) =>
            stepsByKind[kind] && (
              <optgroup label={groupLabel}>
                {stepsByKind[kind].map((item) => (
                  <option value={item.id} disabled={item === otherStep}>
                    {item.name}
                  </option>
                ))}
              </optgroup>
            ),
        )}
      </select>
    </label>
  );
}

function Suggestions() {
  const { route, scope } = useExplorer();
  const rules = useMemo(() => {
    const entries = [...scope.occurrences].sort(
      ([, first], [, second]) => second.length - first.length,
    );
    return suggestRules(
      scope.conversations,
      entries.map(([step]) => step).filter(({ kind }) => kind in STEP_GROUPS),
    );
  }, [scope]);
  if (rules.length === 0) return <EmptyState title="Choose two steps to see who skips the first" />;
  return (
    <div class="page">
      <Card title="Rules that agents usually keep" aside="choose one, or build your own">
        <ul class="rows">
          {rules.map(({ requiredStep, laterStep, compliance, violationCount }) => (
            <li>
              <a
                class="row row-line"
                href={route.linkWith({ require: requiredStep.id, before: laterStep.id })}
              >
                <span>
                  <StepChip step={requiredStep} /> before <StepChip step={laterStep} />
                </span>
                <span class="count">
                  kept in {formatPercent(compliance)}, broken in{" "}
                  {formatCount(violationCount, "conversation")}
                </span>
              </a>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}
