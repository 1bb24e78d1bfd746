"""Serving the SDK's server on stdin and stdout, in the handshake revisions and in 2026-07-28 alike."""

import sys
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.connection import Connection
from mcp.server.runner import ServerRunner, modern_on_request
from mcp.server.stdio import stdio_server
from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher


class _Input(anyio.AsyncFile[str]):
    """Holds back the end of the input, at which the SDK drops the calls that are still running."""

    def __init__(self, before_end: Callable[[], Awaitable[None]]) -> None:
        super().__init__(open(sys.stdin.fileno(), encoding="utf-8", errors="replace"))  # noqa: SIM115
        self._before_end = before_end

    async def readline(self) -> str:
        if not (line := await super().readline()):
            await self._before_end()
        return line


class _Output(anyio.AsyncFile[str]):
    """Writes at once: the SDK hands each reply to a thread twice, which shows in a search's time."""

    async def write(self, b: Any) -> int:
        return self.wrapped.write(b)

    async def flush(self) -> None:
        self.wrapped.flush()


async def serve_stdio(server: Server[Any], before_end: Callable[[], Awaitable[None]]) -> None:
    """Each request is answered in its own revision.

    `server.run` keeps to that of the first, so a host that probes with `server/discover` and then goes on
    with `initialize` would be refused.
    """
    async with stdio_server(_Input(before_end), _Output(sys.stdout)) as (reader, writer):
        dispatcher: JSONRPCDispatcher[Any]
        dispatcher = JSONRPCDispatcher(reader, writer, inline_methods=frozenset({"initialize"}))
        with_handshake = ServerRunner(server, Connection.for_loop(dispatcher), {})
        stateless = modern_on_request(server, {})

        async def on_request(context: Any, method: str, params: Mapping[str, Any] | None) -> dict[str, Any]:
            meta = (params or {}).get("_meta")
            if method == "initialize" or not (
                isinstance(meta, dict) and types.PROTOCOL_VERSION_META_KEY in meta
            ):
                return await with_handshake.on_request(context, method, params)
            route = classify_inbound_request({"method": method, "params": params})
            if isinstance(route, InboundLadderRejection):
                raise MCPError(code=route.code, message=route.message, data=route.data)
            return await stateless(context, method, params)

        await dispatcher.run(on_request, with_handshake.on_notify)
