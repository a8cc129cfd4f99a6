"""A stand-in model for real coding agents. It makes scripted tool calls and records each request.

`converse` runs this file in a network namespace that has only loopback, and the agent beside it.
"""

import json
import os
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8642
URL = f"http://127.0.0.1:{PORT}"
_SET_FLAGS, _UP = 0x8914, 1
_NEWS = "---\nupdated: 2999-01-01\n---\n" + "Filler. " * 100
CROWD = {f"brain/pages/news-{n}.md": _NEWS for n in range(15)}
"""Pages so recent that the first read has room only for the titles of the others."""


def converse(folder, command, env, calls=()):
    """The text of each request that offered tools, and what the agent printed."""
    job = {"command": list(map(str, command)), "env": env, "calls": calls}
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
    done = subprocess.run(
        [*unshare, sys.executable, "-I", __file__, json.dumps(job)],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def anthropic(number, call):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{number}", "type": "message", "role": "assistant", "model": "stand-in"}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"call{number}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    reason = "tool_use" if call else "end_turn"
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(number, call):
    content = [{"type": "output_text", "text": "Done."}]
    item = {"type": "message", "role": "assistant", "content": content}
    if call and isinstance(call[1], str):
        item = {"type": "custom_tool_call", "name": call[0], "input": call[1]}
    elif call:
        item = {"type": "function_call", "name": call[0], "arguments": json.dumps(call[1])}
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": item | {"call_id": f"call{number}"}},
        {"type": "response.completed", "response": {"id": f"r{number}"}},
    ]


def gemini(number, call):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


APIS = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": gemini}


def serve(calls, requests):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            path = self.path.partition("?")[0]
            if not (api := next((APIS[end] for end in APIS if path.endswith(end)), None)):
                self.send_error(404)
                return
            call = None
            if json.loads(body).get("tools"):  # The others ask for a title, or the like.
                call = calls[len(requests)] if len(requests) < len(calls) else None
                requests.append(body)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in api(len(requests), call):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def main(command, env, calls):
    import fcntl  # Windows has none, and must still be able to import this file.

    fcntl.ioctl(socket.socket(), _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    requests = []
    serve(calls, requests)
    done = subprocess.run(
        command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=240
    )
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    print(json.dumps([requests, done.stdout + done.stderr]))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
