import shlex
import sys

import pytest
from mcp import ConnectionClosedError

import plainact
from plainact.runtime.tools.mcp_backend import connect_mcp

SERVER_SOURCE = """
import os
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("shop")

@server.tool()
def find_order(order_id: str, context: Context) -> dict:
    return {"id": order_id, "key": context.request_context.meta["plainact/idempotencyKey"]}

@server.tool()
def count_orders() -> int:
    return 3

@server.tool()
def refund_order() -> str:
    raise ValueError("too late")

@server.tool()
def exit_process() -> None:
    os._exit(1)

server.run()
"""


def test_local_server_returns_data_and_errors_and_is_restarted(tmp_path):
    (path := tmp_path / "server.py").write_text(SERVER_SOURCE)
    with connect_mcp(shlex.join([sys.executable, str(path)])) as backend:
        assert backend.call_tool("find_order", {"order_id": "B1"}, "k") == {"id": "B1", "key": "k"}
        assert backend.call_tool("count_orders", {}, "k") == 3
        assert backend.call_tool("refund_order", {}, "k").keys() == {"error"}
        with pytest.raises(ConnectionClosedError):
            backend.call_tool("exit_process", {}, "k")
        assert backend.call_tool("count_orders", {}, "k") == 3


def test_missing_command_is_named(tmp_path):
    with (
        pytest.raises(plainact.PlainactError, match="missing"),
        connect_mcp(str(tmp_path / "missing")),
    ):
        pass
