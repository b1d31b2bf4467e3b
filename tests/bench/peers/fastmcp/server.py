"""The `bench` fixture's `review` and the Python example's `greet` on FastMCP over HTTP.

Run it as: python server.py PORT
"""

import sys

import uvicorn
from fastmcp import FastMCP

server = FastMCP("bench")


@server.prompt
async def review(code: str, language: str = "") -> str:
    """Review code."""
    # FastMCP would hand a plain function to a thread pool.
    return f"Review this {language} code:\n{code}"


@server.prompt
async def greet(name: str) -> str:
    """Greet someone."""
    return f"Say hello to {name}."


uvicorn.run(
    server.http_app(path="/mcp", json_response=True),
    host="127.0.0.1",
    port=int(sys.argv[1]),
    loop="uvloop",
    http="httptools",
    log_level="error",
    access_log=False,
)
