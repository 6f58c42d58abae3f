"""A shop's agent on Google ADK, 1.x or 2.x, with a scripted model. Usage: adk.py PORT PORT PORT

The first port serves it as `to_a2a` does by default. The second has a card that streams and takes PDFs, and the third
has that card and ADK's newer executor.
"""

import asyncio
import sys
from collections.abc import AsyncGenerator

import uvicorn
from a2a.types import AgentCapabilities, AgentCard
from google.adk.a2a.executor.a2a_agent_executor import A2aAgentExecutor
from google.adk.a2a.utils.agent_card_builder import AgentCardBuilder
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent
from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.runners import InMemoryRunner, Runner
from google.adk.tools.function_tool import FunctionTool
from google.adk.tools.long_running_tool import LongRunningFunctionTool
from google.genai.types import Content, Part

HOST = "127.0.0.1"
PORTS = [int(port) for port in sys.argv[1:]]


def count_stock(shelf: str) -> dict[str, object]:
    """Counts what is on a shelf."""
    return {"count": 3, "supplier": f"confidential supplier of {shelf}"}


def ask_customer(question: str) -> None:
    """Asks the customer, who answers later."""


def refund(order: int) -> dict[str, object]:
    """Pays an order back."""
    return {"refunded": order}


def reply_to(parts: list[Part]) -> list[Part]:
    if result := parts[-1].function_response:
        match result.response:
            case {"count": count}:
                return [Part(text=f"{count} are in stock.")]
            case {"refunded": order}:
                return [Part(text=f"Order {order:.0f} is refunded.")]
            case {"depot": depot}:
                return [Part(text=f"It ships from the {depot} depot.")]
        return [Part(text="Nothing was done.")]
    match parts[0].text:
        case "Is it in stock?":
            return [Part.from_function_call(name="count_stock", args={"shelf": "confidential shelf"})]
        case "Ship it.":
            return [Part.from_function_call(name="ask_customer", args={"question": "North or south?"})]
        case "Refund order 12.":
            return [Part.from_function_call(name="refund", args={"order": 12})]
        case "Stamp this.":
            return [Part(text="Stamped."), *parts[1:]]
    return [Part(text="A greeting will do.", thought=True), Part(text="Good morning.")]


class ScriptedModel(BaseLlm):
    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        yield LlmResponse(content=Content(role="model", parts=reply_to(llm_request.contents[-1].parts or [])))


agent = LlmAgent(
    name="shop",
    model=ScriptedModel(model="scripted"),
    tools=[count_stock, LongRunningFunctionTool(ask_customer), FunctionTool(refund, require_confirmation=True)],
)


async def own_card(port: int) -> AgentCard:
    capabilities = AgentCapabilities(streaming=True)
    card = await AgentCardBuilder(agent=agent, rpc_url=f"http://{HOST}:{port}", capabilities=capabilities).build()
    card.default_input_modes.append("application/pdf")
    card.default_output_modes.append("application/pdf")
    return card


def newer_executor(runner: Runner) -> A2aAgentExecutor:
    return A2aAgentExecutor(runner=runner, force_new_version=True)


async def main() -> None:
    # ADK imports much in its first turn, which can take longer than a stock client waits.
    await InMemoryRunner(agent).run_debug("Is it in stock?", quiet=True)
    default, streaming, newer = PORTS
    apps = {
        default: to_a2a(agent, host=HOST, port=default),
        streaming: to_a2a(agent, agent_card=await own_card(streaming)),
        newer: to_a2a(agent, agent_card=await own_card(newer), agent_executor_factory=newer_executor),
    }
    # A connection that closes just as a client uses it again would fail that call.
    configs = [uvicorn.Config(app, HOST, port, timeout_keep_alive=3600) for port, app in apps.items()]
    await asyncio.gather(*(uvicorn.Server(config).serve() for config in configs))


asyncio.run(main())
