// The client's copy of one conversation. A turn has:
//   requestId  the id of its message, which a retry repeats so that it takes effect once
//   text       the user's message
//   replyTo    the replyId that a button's answer is valid for, if it is one
//   status     "waiting", "answered" or "failed"
//   reply      the server's reply, and replyId, the id of the request that produced it
//   error      the status and message of its last request, if that failed
import { useEffect } from "preact/hooks";
import { requestJson } from "../../shared/http.js";
import { useStoredState } from "./storage.js";

const BASE_PATH = "api/conversations";

// crypto.randomUUID is missing from pages that are served without TLS.
const generateId = () => crypto.getRandomValues(new Uint8Array(12)).toHex();
const createState = () => ({ key: generateId(), id: null, turns: [] });

/** Returns the conversation's `turns` and the functions that change them. */
export function useConversation() {
  const [state, updateState] = useStoredState("chat", (stored) => stored ?? createState());
  const { key, id, turns } = state;

  const updateTurn = (requestId, changes) =>
    updateState((current) => ({
      ...current,
      turns: current.turns.map((turn) =>
        turn.requestId === requestId ? { ...turn, ...changes } : turn,
      ),
    }));

  async function postTurn({ requestId, text, replyTo }) {
    try {
      const conversationId = id ?? (await requestJson("POST", BASE_PATH)).id;
      updateState((current) =>
        current.key === key ? { ...current, id: conversationId } : current,
      );
      const body = { text, request_id: requestId, reply_to: replyTo };
      const reply = await requestJson("POST", `${BASE_PATH}/${conversationId}/messages`, body);
      updateTurn(requestId, { status: "answered", reply, replyId: requestId });
    } catch ({ status, message }) {
      updateTurn(requestId, { status: "failed", error: { status, message } });
    }
  }

  // Turns are sent one at a time, in order. A reload sends the waiting one again.
  const nextTurn = turns.find((turn) => turn.status === "waiting");
  useEffect(() => {
    if (nextTurn) postTurn(nextTurn);
  }, [nextTurn?.requestId]);

  return {
    turns,
    isWaiting: Boolean(nextTurn),
    sendMessage(text, replyTo) {
      const turn = { requestId: generateId(), text, replyTo, status: "waiting" };
      updateState((current) => ({ ...current, turns: [...current.turns, turn] }));
    },
    retryTurn: ({ requestId }) => updateTurn(requestId, { status: "waiting", error: null }),
    async forceAction(turn, action) {
      const body = { action, request_id: generateId(), reply_to: turn.replyId };
      try {
        const reply = await requestJson("POST", `${BASE_PATH}/${id}/force`, body);
        updateTurn(turn.requestId, { reply, replyId: body.request_id, error: null });
      } catch ({ status, message }) {
        updateTurn(turn.requestId, { error: { status, message } });
      }
    },
    restart() {
      // If this request fails, the conversation expires on the server instead.
      if (id) requestJson("DELETE", `${BASE_PATH}/${id}`).catch(() => {});
      updateState(createState);
    },
  };
}
