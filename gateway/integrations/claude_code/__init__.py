"""Claude Code: setting a project up, the brief at its start, and the hook before a tool call."""

SKILL = ".claude/skills/hitl-gateway/SKILL.md"
SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"
MCP = ".mcp.json"
ENGAGEMENT = "claude-code"
"""Where the hook asks, unless it is told."""
