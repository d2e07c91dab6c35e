"""The commands that run the bot: in a terminal, or behind the server."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

import plainact
from plainact.cli.backend_loader import BackendOption, McpOption, open_backend
from plainact.cli.console_format import format_reply
from plainact.cli.parameters import (
    DATA_HELP,
    DEFAULT_PORT,
    DataReader,
    ModelArgument,
    PortOption,
    add_reader_options,
)
from plainact.errors import PlainactError
from plainact.progress import logger

USER_PROMPT = "user      "
DEMO_MESSAGES = (
    "Hi, where is my order B48213?",
    "I will not be at home. Can you deliver it on another day?",
    "It is sam@example.org",
    "Friday, please.",
    "No, make it Saturday.",
    "Yes.",
    "That is all, thank you!",
)


def run_demo(
    model_directory: Annotated[
        str | None, Option("--out", metavar="DIR", help="Keep the model in this directory.")
    ] = None,
    no_serve: Annotated[bool, Option("--no-serve", help="Exit after the chat.")] = False,
    port: PortOption = DEFAULT_PORT,
) -> None:
    """Train on a synthetic help desk, show a chat, and serve it."""
    from tempfile import TemporaryDirectory

    from plainact.cli.demo import DemoBackend, train_demo_model

    logger.info(
        "The help desk is synthetic: its chats come from templates, and its tools are mocks. "
        "Training takes a few minutes."
    )
    with TemporaryDirectory() as temporary_directory:
        model, corpus = train_demo_model(Path(temporary_directory), model_directory)
        conversation = model.chat(backend := DemoBackend())
        for message in DEMO_MESSAGES:
            reply = conversation.say(message)
            print(f"{USER_PROMPT}{message}\n{format_reply(reply)}\n", flush=True)
        if not no_serve:
            plainact.serve(model, corpus, port=port, backend=backend)


def run_chat(
    model_directory: ModelArgument,
    backend_reference: BackendOption = None,
    mcp_server: McpOption = None,
) -> None:
    """Talk to the bot in MODEL."""
    with open_backend(backend_reference, mcp_server) as backend:
        _run_chat_loop(plainact.load(model_directory), backend)


def _run_chat_loop(model: plainact.Model, backend: plainact.Backend | None) -> None:
    conversation = model.chat(backend)
    logger.info("Mode: %s. Commands: /force WORDS (another action), /new, /quit", conversation.mode)
    prompt = USER_PROMPT if sys.stdin.isatty() else ""
    with suppress(EOFError):
        while (line := input(prompt).strip()) != "/quit":
            try:
                if line == "/new":
                    conversation = model.chat(backend)
                elif line.startswith("/force"):
                    print(format_reply(conversation.force(line.split()[1:])), end="\n\n")
                elif line:
                    print(format_reply(conversation.say(line)), end="\n\n")
            except PlainactError as error:
                logger.error("%s", error)


@add_reader_options
def serve_model(
    model_directory: ModelArgument,
    *,
    data: Annotated[str | None, Option("--data", metavar="DATA", help=DATA_HELP)] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any address but loopback needs PLAINACT_TOKEN.")
    ] = "127.0.0.1",
    port: PortOption = DEFAULT_PORT,
    allow_origins: Annotated[
        list[str] | None,
        Option("--allow-origin", metavar="URL", help="A site whose pages may chat. Repeatable."),
    ] = None,
    backend_reference: BackendOption = None,
    mcp_server: McpOption = None,
    reader: DataReader,
) -> None:
    """Serve the pages and the HTTP API for MODEL."""
    with open_backend(backend_reference, mcp_server) as backend:
        model = plainact.load(model_directory)
        corpus = reader.read_corpus(data, model=model) if data else None
        plainact.serve(
            model, corpus, host=host, port=port, backend=backend, allow_origins=allow_origins or ()
        )
