"""A bare MCP client over a real `whyso mcp` process."""

import json
import subprocess


class Client:
    def __init__(self, root, name="claude-code", program=("whyso",)):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([*program, "mcp"], cwd=root, encoding="utf-8", **pipes)
        self.sent = 0
        self.name = name

    def __enter__(self):
        who = {"name": self.name, "version": "1"}
        self.greeting = self.request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=who
        )
        self._send({"method": "notifications/initialized"})
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=60)

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self.process.stdin.flush()

    def request(self, method, **params):
        self.sent += 1
        self._send({"id": self.sent, "method": method, "params": params})
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, fails=False, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert result["isError"] == fails, result
        return result["content"][0]["text"]
