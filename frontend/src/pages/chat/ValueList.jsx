const formatValue = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** The entries of `values` as a two-column list. Any other JSON value is one `label` row. */
export function ValueList({ values, label = "result" }) {
  const isRecord = values?.constructor === Object;
  const entries = isRecord ? Object.entries(values) : values == null ? [] : [[label, values]];
  return (
    entries.length > 0 && (
      <dl class="values">
        {entries.map(([name, value]) => (
          <div>
            <dt>{name.replaceAll("_", " ")}</dt>
            <dd>{formatValue(value)}</dd>
          </div>
        ))}
      </dl>
    )
  );
}
