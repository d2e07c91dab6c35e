// Editing the served model. After an edit the page reloads, and the URL restores the view.
import { Ban, Merge, Pencil, Plus, Undo2, X } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Dialog } from "../../../shared/components.jsx";
import { requestJson } from "../../../shared/http.js";
import { useExplorer } from "../context.js";

const TOKEN_KEY = "plainact-owner-token";
const EDITED_KEY = "plainact-edited";

/** Returns the editor, or null unless the page is served and was opened by the owner's link. */
export function useEditor({ workbench }, route) {
  const { owner } = route.parameters;
  // The token leaves the URL at once, so that a copied link does not carry it.
  useLayoutEffect(() => {
    if (!workbench || !owner) return;
    sessionStorage.setItem(TOKEN_KEY, owner);
    location.replace(route.linkWith({ owner: null }));
  }, [owner]);
  const token = workbench && (owner ?? sessionStorage.getItem(TOKEN_KEY));
  if (!token) return null;
  const sendRequest = (path, body) =>
    requestJson("POST", path, body, { "X-Plainact-Owner": token });
  return {
    async applyEdit(edit, nextHash = location.hash) {
      await sendRequest("api/edits", edit);
      sessionStorage.setItem(EDITED_KEY, "true");
      history.replaceState(null, "", nextHash);
      location.reload();
    },
    async undoEdit() {
      await sendRequest("api/edits/undo", { description: workbench.history.at(-1) });
      location.reload();
    },
  };
}

/** Returns `runRequest`, which awaits a function, with whether it `isPending` and its `error`. */
function useRequest() {
  const [state, setState] = useState({});
  function runRequest(sendRequest) {
    setState({ isPending: true }); // on success it stays pending until the page has reloaded
    sendRequest().catch((error) => setState({ error: error.message }));
  }
  return { ...state, runRequest };
}

/** A button that sends `edit` at once, or undoes the last edit if there is none. */
export function EditButton({ edit, children }) {
  const { editor } = useExplorer();
  const { isPending, error, runRequest } = useRequest();
  if (!editor) return null;
  const handleClick = () => runRequest(() => (edit ? editor.applyEdit(edit) : editor.undoEdit()));
  return (
    <>
      <button class="button small" disabled={isPending} onClick={handleClick}>
        {children}
      </button>
      {error && (
        <p class="notice error" role="alert">
          {error}
        </p>
      )}
    </>
  );
}

export const UndoButton = () => (
  <EditButton>
    <Undo2 aria-hidden="true" />
    Undo
  </EditButton>
);

/** Reports the edit that reloaded the page, and offers to undo it. */
export function UndoBar() {
  const { dataset, editor } = useExplorer();
  const [isVisible, setIsVisible] = useState(() =>
    Boolean(editor && sessionStorage.getItem(EDITED_KEY)),
  );
  useLayoutEffect(() => void (editor && sessionStorage.removeItem(EDITED_KEY)), []);
  const description = dataset.workbench?.history.at(-1);
  if (!isVisible || !description) return null;
  return (
    <aside class="card undo-bar" aria-label="Last edit">
      <span role="status">{description}</span>
      <UndoButton />
      <button class="button quiet small" aria-label="Dismiss" onClick={() => setIsVisible(false)}>
        <X aria-hidden="true" />
      </button>
    </aside>
  );
}

/**
 * A button with `label` and `Icon` that opens a form of `children` under `title`. It submits
 * `createEdit(fields)`, and then goes to `getNextHash(fields)` if that is given.
 */
export function EditDialogButton({ label, Icon, title, createEdit, getNextHash, children }) {
  const { editor } = useExplorer();
  const [isOpen, setIsOpen] = useState(false);
  const { isPending, error, runRequest } = useRequest();
  if (!editor) return null;
  function handleSubmit(event) {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target));
    runRequest(() => editor.applyEdit(createEdit(fields), getNextHash?.(fields)));
  }
  return (
    <>
      <button class="button small" onClick={() => setIsOpen(true)}>
        <Icon aria-hidden="true" />
        {label}
      </button>
      {isOpen && (
        <Dialog title={title} onClose={() => setIsOpen(false)}>
          <form class="edit-form" onSubmit={handleSubmit}>
            {children}
            {error && (
              <p class="notice error" role="alert">
                {error}
              </p>
            )}
            <div class="button-row">
              <button class="button primary" disabled={isPending}>
                {isPending ? "Saving…" : "Save"}
              </button>
              <button class="button" type="button" onClick={() => setIsOpen(false)}>
                Cancel
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}

/** The edits of `target`, a step or if `isTopic` a topic. With no target, defines a new one. */
export function EditButtons({ target, isTopic = false }) {
  const { dataset } = useExplorer();
  if (!target) return <DefineButton isTopic={isTopic} />;
  if (target.kind === "tool") return null;
  const { name } = target;
  const candidates = isTopic
    ? dataset.listTopics(target.parent)
    : dataset.steps.filter(({ kind }) => kind === "statement" || kind === "request");
  const otherNames = candidates.filter((item) => item !== target).map((item) => item.name);
  const createEdit = (kind) => (fields) => ({
    kind,
    name,
    new_name: fields.name.trim(),
    is_topic: isTopic,
  });
  return (
    <>
      {target.kind !== "inform" && (
        <>
          <EditDialogButton
            label="Rename"
            Icon={Pencil}
            title={`Rename ${name}`}
            createEdit={createEdit("rename")}
          >
            <label>
              New name
              <input class="field" name="name" defaultValue={name} required />
            </label>
          </EditDialogButton>
          <EditDialogButton
            label="Merge"
            Icon={Merge}
            title={`Merge ${name}`}
            createEdit={createEdit("merge")}
          >
            <label>
              Into
              <select class="field" name="name" aria-label="Into" required>
                <option value="">Choose one</option>
                {otherNames.toSorted().map((otherName) => (
                  <option value={otherName}>{otherName}</option>
                ))}
              </select>
            </label>
          </EditDialogButton>
        </>
      )}
      {!isTopic && <ForbidButton step={target} />}
    </>
  );
}

function ForbidButton({ step }) {
  const { dataset, route } = useExplorer();
  const words = [step.name];
  if (step.isForbidden) {
    const rule = dataset.workbench?.forbidden.find((item) => item.words.join(" ") === step.name);
    return <EditButton edit={{ kind: "allow", ...rule }}>Allow again</EditButton>;
  }
  return (
    <EditDialogButton
      label="Forbid"
      Icon={Ban}
      title={`Forbid ${step.name}`}
      createEdit={() => ({ kind: "forbid", words })}
      getNextHash={() => route.linkWith({ step: step.id })}
    >
      <p>The bot will never take this step, and labels will leave it out.</p>
    </EditDialogButton>
  );
}

function DefineButton({ isTopic }) {
  const { route } = useExplorer();
  const noun = isTopic ? "topic" : "step";
  const createEdit = ({ name, examples }) => ({
    kind: "define",
    name: name.trim(),
    examples: examples.split("\n").filter((line) => line.trim()),
    is_topic: isTopic,
  });
  return (
    <EditDialogButton
      label={`Define a ${noun}`}
      Icon={Plus}
      title={`Define a ${noun}`}
      createEdit={createEdit}
      getNextHash={isTopic ? undefined : ({ name }) => route.linkTo("steps", { step: name.trim() })}
    >
      <label>
        Name
        <input class="field" name="name" required />
      </label>
      <label>
        {isTopic ? "What customers write" : "What agents write"}, one example a line
        <textarea class="field" name="examples" rows="5" required />
      </label>
      <p class="muted">The logs are then labelled again, which can take some minutes.</p>
    </EditDialogButton>
  );
}
