"""The CLI, MCP server, hooks and page. They only translate, and none calls another."""
