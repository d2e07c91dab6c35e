"""The chat page."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from plainact.runtime.reply import Mode
from plainact.web.html_renderer import render_bundle


def build_page_router(mode: Mode, has_explorer: bool) -> APIRouter:
    """Return the route of a chat page in `mode`, which links to the explorer if `has_explorer`."""
    router = APIRouter(include_in_schema=False)
    chat_page = render_bundle("chat", {"mode": mode, "hasExplorer": has_explorer})

    @router.get("/")
    async def get_chat_page() -> HTMLResponse:
        return HTMLResponse(chat_page)

    return router
