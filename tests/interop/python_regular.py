"""Gets one prompt over and over through the official Python client, and prints each text.

python_regular.py REVISION URL TOKEN
"""

import sys

import anyio
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main(revision: str, url: str, token: str) -> None:
    mode = "auto" if revision == "2026-07-28" else "legacy"
    async with (
        httpx2.AsyncClient(headers={"authorization": f"Bearer {token}"}, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        assert client.protocol_version == revision, client.protocol_version
        while True:
            result = await client.get_prompt("greet")
            print(result.messages[0].content.text, flush=True)
            await anyio.sleep(0.02)


anyio.run(main, *sys.argv[1:])
