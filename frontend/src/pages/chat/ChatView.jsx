import { MessagesSquare, Plus, SendHorizontal } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Dialog, Header } from "../../shared/components.jsx";
import { requestJson } from "../../shared/http.js";
import { useConversation } from "./conversation.js";
import { SidePanel } from "./SidePanel.jsx";
import { Turn } from "./Turn.jsx";

const MAX_MESSAGE_CHARACTERS = 2000;
const MODES = {
  live: { label: "Live", tone: "success", note: "What you confirm is really done." },
  practice: { label: "Practice", tone: "warning", note: "Bookings here are not real." },
  draft: { label: "Draft", tone: "neutral", note: "There is no back end, so nothing is done." },
};

/** The chat. It stays mounted while not `isVisible`, so that a request in flight completes. */
export function ChatView({ links, mode, isVisible }) {
  const conversation = useConversation();
  const { turns } = conversation;
  const [draft, setDraft] = useState("");
  const [isChanging, setIsChanging] = useState(false);
  const [isRestartPending, setIsRestartPending] = useState(false);
  const [knownActions, setKnownActions] = useState([]);
  const inputRef = useRef();
  const logRef = useRef();
  const lastReply = turns.findLast((turn) => turn.reply)?.reply;
  // A confirmation whose request failed in transit may have been executed.
  const hasUnansweredTurn = turns.some(
    (turn, index) => !turn.reply && turns[index - 1]?.reply?.pending_confirmation,
  );
  const mayHaveEffects =
    lastReply?.calls.some((call) => call.status !== "refused") || hasUnansweredTurn;

  useEffect(() => {
    requestJson("GET", "api/actions").then(setKnownActions, () => {});
  }, []);
  useEffect(() => {
    if (isVisible && !isRestartPending) inputRef.current.focus();
  }, [isVisible, isRestartPending]);
  useLayoutEffect(() => {
    // The second call shows the start of a reply that is taller than the log.
    logRef.current?.scrollTo({ top: logRef.current.scrollHeight });
    logRef.current
      ?.querySelector(".turn:last-child .response")
      ?.scrollIntoView({ block: "nearest" });
  }, [turns, isVisible]);

  const withInputFocus =
    (handler) =>
    (...parameters) => {
      setIsChanging(false);
      handler(...parameters);
      inputRef.current.focus();
    };
  const restart = withInputFocus(() => {
    setDraft(turns.at(-1)?.status === "failed" && !turns.at(-1).replyTo ? turns.at(-1).text : "");
    setIsRestartPending(false);
    conversation.restart();
  });
  const handlers = {
    onSend: withInputFocus(conversation.sendMessage),
    onRetry: withInputFocus(conversation.retryTurn),
    onForce: withInputFocus(conversation.forceAction),
    onChange: withInputFocus(() => setIsChanging(true)),
    onRestart: () => (mayHaveEffects ? setIsRestartPending(true) : restart()),
  };

  function submitDraft(event) {
    event.preventDefault();
    if (draft.trim()) handlers.onSend(draft.trim());
    setDraft("");
  }

  if (!isVisible) return null;
  return (
    <>
      <Header links={links}>
        <span class={`badge mode ${MODES[mode].tone}`} title={MODES[mode].note}>
          {MODES[mode].label}
        </span>
        <button class="button small" onClick={handlers.onRestart}>
          <Plus />
          <span class="wide-label">New chat</span>
        </button>
      </Header>
      <main class="chat">
        <h1 class="visually-hidden">Chat</h1>
        <SidePanel reply={lastReply} />
        <div ref={logRef} class="log" role="log" aria-label="Conversation" tabIndex={0}>
          {turns.length === 0 && (
            <div class="empty-state">
              <MessagesSquare />
              <h2>Write as a customer would</h2>
              <p>
                Each reply shows what the bot planned, and what else it could have done.{" "}
                {MODES[mode].note}
              </p>
            </div>
          )}
          {turns.map((turn) => (
            <Turn key={turn.requestId} turn={turn} isLast={turn === turns.at(-1)} {...handlers} />
          ))}
        </div>
        <form class="composer" onSubmit={submitDraft}>
          <input
            ref={inputRef}
            class="field"
            value={draft}
            onInput={(event) => setDraft(event.currentTarget.value)}
            maxLength={MAX_MESSAGE_CHARACTERS}
            autocomplete="off"
            placeholder={isChanging ? "What should change?" : "Your message"}
            aria-label="Your message"
          />
          <button class="button primary">
            <span class="wide-label">Send</span>
            <SendHorizontal />
          </button>
        </form>
        <datalist id="known-actions">
          {knownActions.map((words) => (
            <option value={words.join(" ")} />
          ))}
        </datalist>
      </main>
      {isRestartPending && (
        <Dialog title="Start a new chat?" onClose={() => setIsRestartPending(false)}>
          <p>
            What was booked or done here is not canceled, and a new chat cannot change it. Note any
            reference first.
          </p>
          <div class="button-row">
            <button class="button" onClick={() => setIsRestartPending(false)}>
              Keep this chat
            </button>
            <button class="button primary" onClick={restart}>
              Start a new chat
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
