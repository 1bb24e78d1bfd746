"""Running each real client headless against the scripted model, and the names of its tools."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

from mock_model import Call

# Read now: the tests run in a cleaned environment.
INSTALLED = os.environ.get("WHYSO_CLIENTS", "")
SECONDS = 240
# Install scripts are off, so a native program is taken from its platform's package.
PROGRAMS = {
    "claude-code": ["@anthropic-ai/claude-code-*/claude"],
    "copilot": ["@github/copilot-*/copilot"],
    "opencode": ["opencode-*-arm64/bin/opencode", "opencode-*-x64-baseline/bin/opencode"],
}


def program(client):
    assert INSTALLED, "Run these tests with tests/clients/run, which installs the clients."
    patterns = PROGRAMS.get(client, [f".bin/{client}"])
    found = [path for each in patterns for path in sorted(Path(INSTALLED, client, "node_modules").glob(each))]
    assert found, f"{client} is not installed in {INSTALLED}"
    return found[0]


def execute(command, folder, variables=()):
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env={**os.environ, "PWD": str(folder), **dict(variables)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=SECONDS,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def question_of(text, labels):
    options = [{"label": label, "description": "An option"} for label in labels]
    return {"question": text, "header": "Choice", "options": options, "multiSelect": False}


class Client:
    def __init__(self, project, home, model):
        self.root, self.home, self.model = project.root, project.at(home), model
        self.variables = self.configure()

    def session(self, prompt, *steps, attended=False):
        """Run one session, and give the text of each request that the model got."""
        self.model.play(*steps)
        self.asked = self.converse_with_a_person(prompt) if attended else self.converse(prompt)
        assert len(self.model.requests) == len(steps), "the client took more or fewer turns than the script"
        return [json.dumps(request, ensure_ascii=False) for request in self.model.requests]

    def run(self, *arguments):
        return execute([program(self.name), *arguments], self.root, self.variables)

    def tools_offered(self):
        """The names in the model's first request, those inside a namespace included."""
        tools = self.model.requests[0]["tools"]
        inner = [
            each for tool in tools for each in tool.get("tools") or tool.get("functionDeclarations") or [tool]
        ]
        return [tool.get("function", tool).get("name") for tool in inner]

    @contextmanager
    def dialogue(self, *arguments):
        """A client that speaks JSON lines, as it does to an editor: a function to send, and what it says."""
        command, pipe = [program(self.name), *arguments], subprocess.PIPE
        variables = {**os.environ, **self.variables}
        with subprocess.Popen(
            command, cwd=self.root, env=variables, stdin=pipe, stdout=pipe, text=True
        ) as process:
            watchdog = threading.Timer(SECONDS, process.kill)
            watchdog.start()
            try:
                yield (
                    lambda message: print(json.dumps(message), file=process.stdin, flush=True),
                    map(json.loads, process.stdout),
                )
                process.stdin.close()
                process.wait()
            finally:
                watchdog.cancel()
                process.kill()


class ClaudeCode(Client):
    name = "claude-code"
    tool_prefix = "mcp__whyso"
    person_options = (
        "-p",
        "--permission-prompt-tool",
        "stdio",
        "--allowedTools",
        "Bash,mcp__whyso",
        "--verbose",
    )

    def configure(self):
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": os.environ["TMPDIR"],
        }

    def converse(self, prompt):
        self.run(
            "-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", f"Bash,{self.tool_prefix}"
        )

    def converse_with_a_person(self, prompt):
        """One who picks every first option and allows all. Gives the tools that they were asked about."""
        asked, streams = [], ("--input-format", "stream-json", "--output-format", "stream-json")
        with self.dialogue(*self.person_options, *streams) as (send, messages):
            greeting = {"subtype": "initialize", "hasPrompt": True, "capabilities": {"askUserQuestion": True}}
            send({"type": "control_request", "request_id": "0", "request": greeting})
            send({"type": "user", "message": {"role": "user", "content": prompt}})
            for message in messages:
                if message["type"] == "result":
                    break
                if message["type"] == "control_request":
                    asked.append(message["request"]["tool_name"])
                    response = self.allowing(message["request"]["input"])
                    reply = {"subtype": "success", "request_id": message["request_id"], "response": response}
                    send({"type": "control_response", "response": reply})
        return asked

    def allowing(self, given):
        answers = {each["question"]: each["options"][0]["label"] for each in given.get("questions", ())}
        return {"behavior": "allow", "updatedInput": given | ({"answers": answers} if answers else {})}

    def ask(self, question, *labels):
        return Call("AskUserQuestion", {"questions": [question_of(question, labels)]})

    def subagent(self, task):
        kind = {"subagent_type": "general-purpose", "run_in_background": False}
        return Call("Agent", {"description": "Help", "prompt": task, **kind})

    def install_plugin(self, folder):
        self.run("plugin", "validate", folder)
        self.run("plugin", "validate", folder / ".claude-plugin/plugin.json")
        self.run("plugin", "marketplace", "add", folder)
        self.run("plugin", "install", "whyso@whyso")
        self.tool_prefix = "mcp__plugin_whyso_whyso"

    def shell(self, command):
        return Call("Bash", {"command": command})

    def read(self, path):
        return Call("Read", {"file_path": str(self.root / path)})

    def write(self, path, text):
        return Call("Write", {"file_path": str(self.root / path), "content": text})

    def edit(self, path, old, new):
        change = {"file_path": str(self.root / path), "old_string": old, "new_string": new}
        return [self.read(path), Call("Edit", change)]

    def mcp(self, tool, **arguments):
        return Call(f"{self.tool_prefix}__{tool}", arguments)


class Codex(Client):
    name = "codex"

    def configure(self):
        self.home.write(
            ".codex/config.toml",
            f"""model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 30000  # or on a busy machine the first request goes out without the tools
[sandbox_workspace_write]
exclude_slash_tmp = true  # or an empty /tmp/.git appears while a command runs
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "{self.model.url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
[projects."{self.root}"]
trust_level = "trusted"
""",
        )
        return {"MOCK_KEY": "dummy"}

    def converse(self, prompt):
        # Hooks can be approved only in the terminal interface; these are the test's own.
        self.run("exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", prompt)

    def install_plugin(self, folder):
        self.run("plugin", "marketplace", "add", folder)
        self.run("plugin", "add", "whyso@whyso")

    def converse_with_a_person(self, prompt):
        """In plan mode, which alone has the question tool."""
        mode = {"mode": "plan", "settings": {"model": "gpt-5.5"}}
        with self.dialogue("app-server") as (send, messages):
            greeting = {
                "clientInfo": {"name": "test", "version": "1"},
                "capabilities": {"experimentalApi": True},
            }
            send({"id": "greeting", "method": "initialize", "params": greeting})
            send({"id": "thread", "method": "thread/start", "params": {"cwd": str(self.root)}})
            for message in messages:
                assert "error" not in message, message
                if message.get("id") == "thread":
                    turn = {"threadId": message["result"]["thread"]["id"], "collaborationMode": mode}
                    send(
                        {
                            "id": "turn",
                            "method": "turn/start",
                            "params": {**turn, "input": [{"type": "text", "text": prompt}]},
                        }
                    )
                elif message.get("method") == "item/tool/requestUserInput":
                    (question,) = message["params"]["questions"]
                    answers = {question["id"]: {"answers": [question["options"][0]["label"]]}}
                    send({"id": message["id"], "result": {"answers": answers}})
                elif message.get("method") == "turn/completed":
                    break

    def ask(self, question, *labels):
        return Call("request_user_input", {"questions": [{"id": "q", **question_of(question, labels)}]})

    def shell(self, command, folder="."):
        # A login shell would set a PATH of its own.
        return Call("exec_command", {"cmd": command, "login": False, "workdir": str(folder)})

    def write(self, path, text):
        return self._patch("\n+".join([f"*** Add File: {path}", *text.splitlines()]))

    def edit(self, path, old, new):
        return [self._patch(f"*** Update File: {path}\n@@\n-{old}\n+{new}")]

    def mcp(self, tool, **arguments):
        return Call(tool, arguments, "mcp__whyso")

    def _patch(self, body):
        return Call("apply_patch", f"*** Begin Patch\n{body}\n*** End Patch\n")


class Gemini(Client):
    name = "gemini"

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.home.write(".gemini/settings.json", json.dumps(settings))
        self.home.write(".gemini/trustedFolders.json", json.dumps({str(self.root): "TRUST_FOLDER"}))
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.model.url}

    def converse(self, prompt):
        self.run("-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", prompt)

    def shell(self, command, folder="."):
        return Call("run_shell_command", {"command": command, "dir_path": folder})

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def write(self, path, text):
        return Call("write_file", {"file_path": path, "content": text})

    def edit(self, path, old, new):
        return [
            Call("replace", {"file_path": path, "old_string": old, "new_string": new, "instruction": "Edit"})
        ]

    def mcp(self, tool, **arguments):
        return Call(f"mcp_whyso_{tool}", arguments)


class OpenCode(Client):
    name = "opencode"

    def configure(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"m1": {"limit": {"context": 100_000, "output": 4000}}},
        }
        settings = {
            "model": "mock/m1",
            "autoupdate": False,
            "share": "disabled",
            "provider": {"mock": provider},
        }
        self.home.write(".config/opencode/opencode.json", json.dumps(settings))
        switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {"npm_config_offline": "true", **{f"OPENCODE_DISABLE_{name}": "1" for name in switches}}

    def converse(self, prompt):
        """Through a server, since a plain `run` exits before the model answers a reminder."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        url, log = f"http://127.0.0.1:{port}", self.home.root / "opencode-server.log"
        command = [program(self.name), "serve", "--hostname", "127.0.0.1", "--port", str(port)]
        with log.open("w") as output:
            server = subprocess.Popen(
                command,
                cwd=self.root,
                env={**os.environ, **self.variables},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            _wait_until(lambda: url in log.read_text() or server.poll() is not None)
            session = _ask(f"{url}/session", {})["id"]
            _ask(f"{url}/session/{session}/prompt_async", {"parts": [{"type": "text", "text": prompt}]})
            _wait_until(lambda: self._answer_questions(url) or not self.model.steps)
            self._dispose(url)
        finally:
            server.kill()
            server.wait()

    converse_with_a_person = converse

    def _answer_questions(self, url):
        for request in _ask(f"{url}/question"):
            answers = [[each["options"][0]["label"]] for each in request["questions"]]
            _ask(f"{url}/question/{request['id']}/reply", {"answers": answers})

    def _dispose(self, url):
        """Once idle, end the project's instance, which waits for the plugin's last hooks."""
        _wait_until(lambda: _ask(f"{url}/session/status") == {})
        time.sleep(2)  # room for a reminder that should not come
        _ask(f"{url}/global/dispose", {})

    def shell(self, command, folder="."):
        return Call("bash", {"command": command, "description": "Run", "workdir": str(self.root / folder)})

    def ask(self, question, *labels):
        return Call("question", {"questions": [question_of(question, labels)]})

    def subagent(self, task):
        return Call("task", {"description": "Help", "prompt": task, "subagent_type": "general"})

    def read(self, path):
        return Call("read", {"filePath": str(self.root / path)})

    def write(self, path, text):
        return Call("write", {"filePath": str(self.root / path), "content": text})

    def edit(self, path, old, new):
        change = {"filePath": str(self.root / path), "oldString": old, "newString": new}
        return [self.read(path), Call("edit", change)]

    def mcp(self, tool, **arguments):
        return Call(f"whyso_{tool}", arguments)


class Copilot(Client):
    name = "copilot"

    def configure(self):
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "m1",
            "COPILOT_OFFLINE": "true",
            "COPILOT_ALLOW_ALL": "true",  # which also trusts the folder
        }

    def converse(self, prompt):
        self.run("--no-auto-update", "-p", prompt)

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run"})

    def read(self, path):
        return Call("view", {"path": str(self.root / path)})

    def write(self, path, text):
        return Call("create", {"path": str(self.root / path), "file_text": text})

    def edit(self, path, old, new):
        return [Call("edit", {"path": str(self.root / path), "old_str": old, "new_str": new})]

    def mcp(self, tool, **arguments):
        return Call(f"whyso-{tool}", arguments)

    def subagent(self, task):
        return Call(
            "task", {"description": "Help", "name": "help", "prompt": task, "agent_type": "general-purpose"}
        )


class Qwen(ClaudeCode):
    name = "qwen"
    person_options = ()

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "memory": {"enableManagedAutoMemory": False},
        }
        self.home.write(".qwen/settings.json", json.dumps(settings))
        return {"OPENAI_BASE_URL": f"{self.model.url}/v1", "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "m1"}

    def converse(self, prompt):
        self.run("--approval-mode", "yolo", "-p", prompt)

    def shell(self, command, folder="."):
        return Call("run_shell_command", {"command": command, "directory": str(self.root / folder)})

    def read(self, path):
        return Call("read_file", {"file_path": str(self.root / path)})

    def write(self, path, text):
        return Call("write_file", {"file_path": str(self.root / path), "content": text})

    def edit(self, path, old, new):
        change = {"file_path": str(self.root / path), "old_string": old, "new_string": new}
        return [self.read(path), Call("edit", change)]

    def ask(self, question, *labels):
        return Call("ask_user_question", {"questions": [question_of(question, labels)]})

    def allowing(self, given):
        answers = {str(at): each["options"][0]["label"] for at, each in enumerate(given.get("questions", ()))}
        return {"behavior": "allow", "updatedInput": given | ({"answers": answers} if answers else {})}


class CodeBuddy(ClaudeCode):
    name = "codebuddy"
    person_options = ("--settings", '{"enabledMcpjsonServers": ["whyso"]}', "--verbose", "-y")

    def configure(self):
        self.home.write(".codebuddy/settings.json", json.dumps({"trustedDirectories": [str(self.root)]}))
        self.home.write(".bash_profile", f"PATH='{os.environ['PATH']}'\n")  # it runs a login shell
        return {
            "CODEBUDDY_BASE_URL": f"{self.model.url}/v1",
            "CODEBUDDY_API_KEY": "dummy",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def converse(self, prompt):
        self.run("-p", prompt, *self.person_options)

    def allowing(self, given):
        return {**super().allowing(given), "allowed": True}


def _ask(url, body=None):
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(url, data, {"Content-Type": "application/json"}), timeout=SECONDS) as reply:
        return json.loads(reply.read() or "null")


def _wait_until(is_so):
    deadline = time.monotonic() + SECONDS
    while not is_so():
        assert time.monotonic() < deadline, "the client did not get that far"
        time.sleep(0.1)


CLIENTS = {client.name: client for client in (ClaudeCode, Codex, Gemini, OpenCode, Copilot, Qwen, CodeBuddy)}

if __name__ == "__main__":  # `run` asks whether the client that it has just installed starts
    with tempfile.TemporaryDirectory() as scratch:
        cleaned = {"PATH": os.environ["PATH"], "HOME": scratch}
        subprocess.run(
            [program(sys.argv[1]), "--version"], cwd=scratch, env=cleaned, check=True, timeout=SECONDS
        )
