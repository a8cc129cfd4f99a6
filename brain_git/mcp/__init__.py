"""The MCP server: a thin face over `Brain`. No rules live here."""
