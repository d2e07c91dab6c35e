import { Check, CircleAlert, Pencil, RotateCw, ShieldCheck, UserRound, X } from "lucide-preact";
import { Explanation } from "./Explanation.jsx";
import { getCallTitle } from "./calls.js";
import { ValueList } from "./ValueList.jsx";

const EXPIRED_STATUS = 404;
const OUTDATED_STATUS = 409;
const HANDOFF_DESCRIPTIONS = {
  "not understood": "The bot did not understand.",
  "no fitting action": "The bot has no truthful reply.",
  "back end failed": "The back end failed or did not answer in time.",
  "not confirmed": "The back end did not confirm it.",
  "not supported": "The back end cannot do this.",
  "person requested": "The customer asked for a person.",
  looping: "The conversation made no progress.",
};

/** A user's message and all that answers it. Only the last turn has enabled controls. */
export function Turn({ turn, isLast, onSend, onRetry, onForce, onChange, onRestart }) {
  const { text, status, reply, error } = turn;
  const isAnswered = status === "answered";
  return (
    <div class="turn">
      <p class="bubble user">
        <span class="visually-hidden">You: </span>
        {text}
      </p>
      <div class="response">
        {status === "waiting" && (
          <div class="bubble waiting" role="status" aria-label="Waiting for the reply">
            <i />
            <i />
            <i />
          </div>
        )}
        {isAnswered && (
          <p class="bubble agent">
            <span class="visually-hidden">Bot: </span>
            {reply.text}
          </p>
        )}
        {isAnswered && isLast && reply.pending_confirmation && (
          <ConfirmationCard
            call={reply.pending_confirmation}
            onAnswer={(answer) => onSend(answer, turn.replyId)}
            onChange={onChange}
          />
        )}
        {isAnswered && reply.handoff && (
          <HandoffNotice reply={reply} onRetry={isLast && (() => onRetry(turn))} />
        )}
        {error && (
          <div class="notice error" role="alert">
            <CircleAlert />
            <span>
              {status === "failed" && !isLast ? "This message got no reply." : error.message}
            </span>
            {isLast && error.status === EXPIRED_STATUS && (
              <button class="button small" onClick={onRestart}>
                New chat
              </button>
            )}
            {isLast &&
              status === "failed" &&
              ![EXPIRED_STATUS, OUTDATED_STATUS].includes(error.status) && (
                <button class="button small" onClick={() => onRetry(turn)}>
                  <RotateCw /> Send again
                </button>
              )}
          </div>
        )}
      </div>
      {isAnswered && (
        <Explanation reply={reply} onForce={isLast && ((action) => onForce(turn, action))} />
      )}
    </div>
  );
}

function ConfirmationCard({ call, onAnswer, onChange }) {
  return (
    <section class="card confirmation" aria-label="Confirmation">
      <h2>
        <ShieldCheck /> {getCallTitle(call)}?
      </h2>
      <ValueList values={call.arguments} />
      <div class="button-row">
        <button class="button primary" onClick={() => onAnswer("Yes")}>
          <Check /> Yes
        </button>
        <button class="button" onClick={onChange}>
          <Pencil /> Change
        </button>
        <button class="button" onClick={() => onAnswer("No")}>
          <X /> No
        </button>
      </div>
    </section>
  );
}

function HandoffNotice({ reply, onRetry }) {
  return (
    <div class="notice warning">
      <UserRound />
      <span>{HANDOFF_DESCRIPTIONS[reply.handoff]} Marked for a person to take over.</span>
      {onRetry && reply.handoff === "back end failed" && (
        <button class="button small" onClick={onRetry}>
          <RotateCw /> Try again
        </button>
      )}
    </div>
  );
}
