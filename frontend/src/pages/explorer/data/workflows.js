// The variants that analytics/workflows.py found for a topic, counted under the page's filters.

/** Returns the `usualSteps` of `scope`, and its `variants` (`id`, `steps`, `conversations`). */
export function getWorkflow(dataset, scope) {
  const { usualSteps, variants } = (scope.topic ?? dataset).workflow;
  const selected = new Set(scope.conversations);
  const resolveSteps = (indices) => indices.map((index) => dataset.steps[index]);
  const resolveVariant = (variant) => {
    const steps = resolveSteps(variant.steps);
    const conversations = variant.conversations.map((index) => dataset.conversations[index]);
    const id = JSON.stringify(steps.map((step) => step.id));
    return { id, steps, conversations: conversations.filter((item) => selected.has(item)) };
  };
  return {
    usualSteps: resolveSteps(usualSteps),
    variants: variants
      .map(resolveVariant)
      .sort((first, second) => second.conversations.length - first.conversations.length),
  };
}
