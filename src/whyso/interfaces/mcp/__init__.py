"""`whyso mcp`: the operations as tools, over stdio."""
