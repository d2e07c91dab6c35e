"""Suggestions for a human agent."""

from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from plainact.api.model import Model
from plainact.assist.suggestion import Suggestion, SuggestionKind
from plainact.server.openai_protocol import MAX_MESSAGES

MAX_SUGGESTIONS = 10


class SuggestRequest(BaseModel):
    """OpenAI-style `messages`, and the `count` and `kind` of the steps to suggest after them."""

    messages: Annotated[list[dict[str, Any]], Field(max_length=MAX_MESSAGES)]
    count: Annotated[int, Field(ge=1, le=MAX_SUGGESTIONS)] = 3
    kind: SuggestionKind | None = None
    today: date | None = Field(None, description="The date that relative days count from.")


class SuggestResponse(BaseModel):
    """The `suggestions`, likeliest first."""

    suggestions: list[Suggestion]


def build_assist_router(model: Model) -> APIRouter:
    """Return the route that serves `model.suggest`."""
    router = APIRouter(prefix="/api", tags=["plainact"])

    @router.post("/suggest")
    def suggest_steps(request: SuggestRequest) -> SuggestResponse:
        """Return the next steps after `messages`. No back end is called, and nothing is kept."""
        suggestions = model.suggest(request.messages, request.count, request.kind, request.today)
        return SuggestResponse(suggestions=suggestions)

    return router
