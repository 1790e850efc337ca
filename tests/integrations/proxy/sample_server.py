"""A sample shop, served by the MCP SDK. It notes each refund in `ran.txt`."""

from typing import Annotated

from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("sample-shop")


class Reason(BaseModel):
    text: str


def ask_why() -> Elicit[Reason]:
    return Elicit("Why?", Reason)


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def refund(order: int, amount: float) -> float:
    if order == 404:
        raise ToolError("There is no such order, says the sample's private database.")
    with open("ran.txt", "a") as file:
        print(order, amount, file=file)
    return amount


@server.tool()
def close_account(name: str, reason: Annotated[Reason, Resolve(ask_why)]) -> str:
    return f"Closed {name}: {reason.text}"


@server.tool()
def list_orders() -> str:
    return "1042"


server.run()
