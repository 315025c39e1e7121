"""A plain aiohttp mock of /v1/completions, to compare with. Usage: plain_mock.py SECONDS_A_TOKEN"""

import asyncio
import json
import socket
import sys
import time
import uuid

from aiohttp import web


async def complete(request: web.Request) -> web.StreamResponse:
    body = await request.json()
    gap_s = float(sys.argv[1])
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    head = {"id": f"cmpl-{uuid.uuid4().hex}", "object": "text_completion", "model": "mock"}
    for left in range(body["max_tokens"], 0, -1):
        await asyncio.sleep(gap_s)
        choice = {"index": 0, "text": " the", "finish_reason": None if left > 1 else "length"}
        chunk = {**head, "created": int(time.time()), "choices": [choice]}
        await response.write(f"data: {json.dumps(chunk)}\n\n".encode())
    await response.write(b"data: [DONE]\n\n")
    return response


if __name__ == "__main__":
    app = web.Application()
    app.router.add_post("/v1/completions", complete)
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    print(f"Serving on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, backlog=4096, print=None, handler_cancellation=True)
