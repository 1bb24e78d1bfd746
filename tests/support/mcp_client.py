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
        self.send({"method": "notifications/initialized"})
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=60)

    def send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self.process.stdin.flush()

    def start(self, method, **params):
        """Send a request without waiting, and give its id."""
        self.sent += 1
        self.send({"id": self.sent, "method": method, "params": params})
        return self.sent

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def request(self, method, **params):
        self.start(method, **params)
        return self.receive()["result"]

    def call(self, tool, fails=False, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert result["isError"] == fails, result
        return result["content"][0]["text"]
