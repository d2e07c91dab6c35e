"""The `--backend module:Class` and `--mcp` options."""

import pkgutil
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated

from typer import Option

from plainact.errors import PlainactError
from plainact.runtime.backend import Backend

BackendOption = Annotated[
    str | None,
    Option("--backend", metavar="MODULE:CLASS", help="A subclass of plainact.Backend to call."),
]
McpOption = Annotated[
    str | None,
    Option("--mcp", metavar="URL|COMMAND", help="An MCP server whose tools the bot calls."),
]


def open_backend(
    reference: str | None, mcp_server: str | None
) -> AbstractContextManager[Backend | None]:
    """Return a context that gives the back end of the class `reference` or of `mcp_server`."""
    if mcp_server is None:
        return nullcontext(load_backend(reference))
    if reference is not None:
        raise PlainactError("--backend and --mcp both name a back end. Use one of them.")
    try:
        from plainact.runtime.tools.mcp_backend import connect_mcp
    except ModuleNotFoundError as error:
        raise PlainactError("--mcp needs an extra: pip install 'plainact[mcp]'") from error
    return connect_mcp(mcp_server)


def load_backend(reference: str | None) -> Backend | None:
    """Return an instance of the class `reference`, whose module may be in the working directory."""
    if reference is None:
        return None
    sys.path.append(str(Path.cwd()))  # last, so that a local file cannot shadow a library
    try:
        backend_class = pkgutil.resolve_name(reference)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise PlainactError(f"--backend {reference}: cannot be imported: {error}") from error
    if not (isinstance(backend_class, type) and issubclass(backend_class, Backend)):
        raise PlainactError(f"--backend {reference}: expected MODULE:CLASS of a plainact.Backend.")
    try:
        return backend_class()
    except Exception as error:
        raise PlainactError(f"--backend {reference}: its constructor raised {error!r}") from error
