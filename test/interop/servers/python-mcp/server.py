"""The Python SDK's MCPServer: stdio, or Streamable HTTP when given a port."""

import json
import sys
from pathlib import Path

from mcp.server.mcpserver import Context, MCPServer
from mcp_types import Completion

STATUS = "interop://status"

server = MCPServer("interop-python-mcp", version="1.0.0")
count = 0


@server.resource(STATUS, mime_type="application/json")
def status() -> str:
    return json.dumps({"status": "ok", "count": count})


@server.resource("interop://logo", mime_type="image/png")
def logo() -> bytes:
    return Path("../logo.png").read_bytes()


@server.resource("interop://items/{id}", mime_type="application/json")
def item(id: str) -> str:
    return json.dumps({"id": id})


@server.resource("interop://broken/{reason}")
def broken(reason: str) -> str:
    raise RuntimeError("broken on purpose")


@server.completion()
async def complete(ref, argument, context) -> Completion:
    ids = ["apple", "apricot", "banana"] if argument.name == "id" else []
    return Completion(values=[id for id in ids if id.startswith(argument.value)])


@server.tool()
async def bump(ctx: Context) -> str:
    """Adds one to the count in the status"""
    global count
    count += 1
    await ctx.notify_resource_updated(STATUS)
    return f"count is {count}"


if len(sys.argv) > 1:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
