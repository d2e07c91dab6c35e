/** A failed request. `status` is 0 if the server did not answer. */
export class HttpError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const TIMEOUT_MILLISECONDS = 60_000;

/** Sends `body` as JSON to `path`, and returns the decoded response or throws HttpError. */
export async function requestJson(method, path, body, headers = {}) {
  const response = await fetch(path, {
    method,
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
  }).catch(() => {
    throw new HttpError(
      0,
      "The server did not answer. Check your connection and that it is running.",
    );
  });
  const responseBody = await response.json().catch(() => null);
  if (response.ok) return responseBody;
  const message = responseBody?.error?.message ?? `The server failed (status ${response.status}).`;
  throw new HttpError(response.status, message);
}
