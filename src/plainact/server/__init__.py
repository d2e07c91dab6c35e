"""The HTTP server: two pages, a JSON API, the Rasa REST channel and the OpenAI chat route."""
