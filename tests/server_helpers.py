"""Clients and back-end behaviors for the server's and the chat page's tests."""

import openai


def raise_timeout():
    raise TimeoutError


def make_openai_client(client):
    """Return an OpenAI client of the server that the HTTP `client` is connected to."""
    return openai.OpenAI(
        base_url=f"{client.base_url}/v1", api_key="none", max_retries=0, http_client=client
    )


class OpenAIChat:
    """A customer on the OpenAI route, whose client keeps `messages` and sends `options`."""

    def __init__(self, client, **options):
        self.messages, self.options = [], options
        self._completions = make_openai_client(client).chat.completions

    def send_message(self, text):
        """Send `text`, and return the JSON of the reply."""
        self.messages.append({"role": "user", "content": text})
        return self.request_completion()

    def repeat_request(self):
        """Send the last request again, as if its response was lost."""
        self.messages.pop()
        return self.request_completion()

    def request_completion(self):
        """Append the completion of `messages` to them, and return the JSON of the reply."""
        completion = self._completions.create(
            model="plainact", messages=self.messages, **self.options
        )
        self.messages.append(completion.choices[0].message.to_dict())
        return completion.plainact
