"""FastMCP: stdio, or Streamable HTTP when given a port."""

import json
import sys
from pathlib import Path

import fastmcp
from fastmcp.resources import ResourceContent, ResourceResult

STATUS = "interop://status"
LOGO = Path("../logo.png").read_bytes()

# The banner would otherwise ask the package registry for a newer release.
fastmcp.settings.check_for_updates = "off"
server = fastmcp.FastMCP("interop-fastmcp", version="1.0.0")
count = 0


@server.resource(STATUS, mime_type="application/json")
def status() -> str:
    return json.dumps({"status": "ok", "count": count})


@server.resource("interop://logo", mime_type="image/png")
def logo() -> bytes:
    return LOGO


@server.resource("interop://bundle")
def bundle() -> ResourceResult:
    return ResourceResult(
        [ResourceContent("# Bundle", mime_type="text/markdown"), ResourceContent(LOGO, mime_type="image/png")]
    )


@server.resource("interop://items/{id}", mime_type="application/json")
def item(id: str) -> str:
    return json.dumps({"id": id})


@server.resource("interop://broken/{reason}")
def broken(reason: str) -> str:
    raise RuntimeError("broken on purpose")


@server.completion
def complete(ref, argument, context) -> list[str]:
    ids = ["apple", "apricot", "banana"] if argument.name == "id" else []
    return [id for id in ids if id.startswith(argument.value)]


@server.tool
async def bump() -> str:
    """Adds one to the count in the status"""
    global count
    count += 1
    await server.notify_resource_updated(STATUS)
    return f"count is {count}"


if len(sys.argv) > 1:
    server.run("http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
