"""The ASGI application, and the server that runs it."""

import gc
import os
import secrets
import socket
from collections.abc import Collection
from functools import partial
from importlib.metadata import version
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI

from plainact.api.model import Model
from plainact.errors import PlainactError
from plainact.io_utils import translate_errors
from plainact.loader import Data
from plainact.progress import logger
from plainact.runtime.backend import Backend
from plainact.server.assist_routes import build_assist_router
from plainact.server.conversation_routes import build_conversation_router
from plainact.server.error_responses import add_error_handlers
from plainact.server.middleware import (
    TOKEN_VARIABLE,
    SecurityMiddleware,
    format_url_host,
    is_loopback,
    normalize_origin,
)
from plainact.server.openai_channel import OpenAIChannel
from plainact.server.openai_routes import build_openai_router
from plainact.server.page_routes import build_page_router
from plainact.server.rasa_routes import build_rasa_router
from plainact.server.session_store import SessionStore
from plainact.server.workbench_routes import OWNER_TOKEN_VARIABLE, build_workbench_router


def serve(
    model: Model,
    data: Data | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    backend: Backend | None = None,
    allow_origins: Collection[str] = (),
) -> None:
    """Serve the pages and the HTTP API until interrupted.

    Args:
        model: The bot.
        data: The logs that the explorer shows, if any.
        host: The address to listen on. Any but loopback needs a secret in PLAINACT_TOKEN.
        port: The port to listen on.
        backend: The system that performs bookings and other actions.
        allow_origins: The sites whose pages may call the chat routes, such as a chat widget's.
    """
    token = os.environ.get(TOKEN_VARIABLE) or None
    if token is None and not is_loopback(host):
        raise PlainactError(f"To listen on {host!r}, set a secret in {TOKEN_VARIABLE}.")
    address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with translate_errors(
        f"{host}, port {port}", "cannot be listened on; try another --port", OverflowError
    ):
        listener = socket.create_server((host, port), family=address_family)
    with listener:
        # Accepted sockets inherit this. Without it each reply waits 40 ms for a delayed ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        owner_token = os.environ.get(OWNER_TOKEN_VARIABLE) or secrets.token_urlsafe()
        app = make_app(
            model,
            data,
            backend=backend,
            token=token,
            owner_token=owner_token,
            allow_origins=allow_origins,
        )
        url = f"http://{format_url_host(host)}:{listener.getsockname()[1]}"
        logger.info("Serving on %s (Ctrl-C stops)", url)
        if data is not None:
            owner_link = f"{url}/explorer#/overview?owner={quote(owner_token, safe='')}"
            logger.info("The owner's link, which can edit the model: %s", owner_link)
        gc.freeze()  # or every collection would traverse PyTorch and the model again
        try:
            uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
        finally:
            gc.unfreeze()


def make_app(
    model: Model,
    data: Data | None = None,
    *,
    backend: Backend | None = None,
    token: str | None = None,
    owner_token: str | None = None,
    allow_origins: Collection[str] = (),
) -> FastAPI:
    """Return the ASGI application.

    Args:
        model: The bot.
        data: The logs that the explorer shows, if any.
        backend: The system that performs bookings and other actions.
        token: The secret that clients must send. Without one, the Host must be loopback.
        owner_token: The secret that editing `model` in the explorer needs. None allows no edits.
        allow_origins: The sites whose pages may call the chat routes, such as a chat widget's.
    """
    app = FastAPI(title="plainact", version=version("plainact"), redoc_url=None)
    origins = [allow_origins] if isinstance(allow_origins, str) else allow_origins
    app.add_middleware(SecurityMiddleware, token, [*map(normalize_origin, origins)])
    add_error_handlers(app)
    mode = model.chat(backend).mode
    corpus = None if data is None else model.read(data)
    app.include_router(build_page_router(mode, has_explorer=corpus is not None))
    app.include_router(build_workbench_router(model, corpus, owner_token))

    @app.get("/health")
    async def get_health() -> dict[str, str]:
        """Report that the server is running, and its mode."""
        return {"status": "ok", "mode": mode}

    session_store = SessionStore()
    create_conversation = partial(model.chat, backend)
    for router in (
        build_conversation_router(model, session_store, create_conversation),
        build_assist_router(model),
        build_rasa_router(session_store, create_conversation),
        build_openai_router(OpenAIChannel(model, backend, session_store)),
    ):
        app.include_router(
            router, responses={"4XX": {"description": "Refused; `error.message` says why."}}
        )
    return app
