"""Run the MCP server on stdin and stdout, until stdin closes. `whyso init` registers it with each host.

example:
  claude mcp add whyso -- whyso mcp
"""

from whyso.interfaces.command import Options, Reply
from whyso.operations.workspace import Workspace


def run(workspace: Workspace, options: Options) -> Reply:
    from whyso.interfaces.mcp.server import serve

    serve(workspace)
    return Reply(None, None)
