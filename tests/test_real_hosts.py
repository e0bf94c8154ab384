"""What reaches the model through the real `claude` and `codex` commands, with a stand-in for its API on loopback."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rig import PATIENCE, environment

pytestmark = pytest.mark.slow

COMMAND = Path(sys.executable).with_name("local-semantics")
SEARCH = json.dumps({"query": "zebra", "paths": ["notes.md"]})
HIT = "notes.md:1-3  Herds\\n1 # Herds"


def anthropic_events(request):
    names = [tool["name"] for tool in request.get("tools", []) if tool["name"].endswith("semantic_search")]
    calls = bool(names) and "tool_result" not in json.dumps(request["messages"])
    block = (
        {"type": "tool_use", "id": "toolu_1", "name": names[0], "input": {}} if calls else {"type": "text", "text": ""}
    )
    delta = {"type": "input_json_delta", "partial_json": SEARCH} if calls else {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events(request):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    spaces = [tool["name"] for tool in request["tools"] if "semantics" in tool.get("name", "")]
    if spaces and "function_call_output" not in json.dumps(request["input"]):
        item = {"type": "function_call", "call_id": "c", "name": "semantic_search", "arguments": SEARCH}
        item["namespace"] = spaces[0]
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        events = anthropic_events(request) if "messages" in request else openai_events(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode())

    def log_message(self, *_):
        pass


def claude_line(url):
    variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "made-up"}
    variables["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    return ["claude", "-p", "Find it.", "--allowedTools", "mcp__local-semantics"], variables


def codex_line(url):
    settings = ['model="m"', 'model_provider="own"', f'model_providers.own={{name="own",base_url="{url}/v1"}}']
    settings += ["analytics.enabled=false", "features.plugins=false", "mcp_servers.local-semantics.required=true"]
    return ["codex", "exec", "--skip-git-repo-check", *(f"--config={setting}" for setting in settings), "Find it."], {}


@pytest.mark.parametrize(("host", "line_for"), [("claude-code", claude_line), ("codex", codex_line)])
def test_the_tools_and_a_hit_in_text_reach_the_model(folder, host, line_for):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as api:
        api.requests = []
        line, variables = line_for(f"http://127.0.0.1:{api.server_port}")
        if not shutil.which(line[0]):
            pytest.skip(f"{line[0]} is not on the path")
        ours = {name: value for name, value in environment(folder).items() if name.startswith("MCP_SEMANTICS_")}
        (folder / "home").mkdir()
        (folder / "root" / "notes.md").write_text("# Herds\n\nThe zebra has stripes.\n")
        variables |= ours | {"PATH": os.environ["PATH"], "HOME": str(folder / "home")}
        threading.Thread(target=api.serve_forever, daemon=True).start()
        for words in ([COMMAND, "install", host], line):
            subprocess.run(words, env=variables, cwd=folder / "root", input=b"", timeout=PATIENCE, check=True)
        api.shutdown()
    offered = json.dumps(api.requests[-1]["tools"])
    assert all(name in offered for name in ("semantic_search", "compare_texts", "cluster_texts", "classify_texts"))
    assert HIT in json.dumps(api.requests[-1])
