"""What a caller says in each scenario, and what the agents on the SDKs answer. ADK's are in upstreams/adk.py."""

import base64
from collections.abc import Callable
from dataclasses import dataclass

from interop import wire
from rig.web import Json

# What an agent says only to itself: in metadata, in an error, or to and from a tool.
CONFIDENTIAL = "confidential"
APPENDED_ARTIFACT = "story"
LABEL_FILE = "label.pdf"


def pdf(words: str) -> bytes:
    """One page. The comment after the header holds bytes that are not UTF-8, as real PDFs do."""
    page = f"BT /F1 18 Tf 20 50 Td ({words}) Tj ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
    ]
    body, table = "%PDF-1.4\n%\xfb\xef\xff\xfe\xff\xff\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode("latin-1")


def pdf_part(name: str) -> Json:
    return {"raw": base64.b64encode(pdf(name)).decode(), "mediaType": "application/pdf", "filename": name}


def text(words: str) -> Json:
    return {"text": words}


def agent_message(*parts: Json) -> Json:
    return {"messageId": "from-the-agent", "role": "ROLE_AGENT", "parts": list(parts)}


def status(state: str, *parts: Json) -> Json:
    message = {"message": agent_message(*parts)} if parts else {}
    return {"statusUpdate": {"status": {"state": wire.STATE + state, **message}}}


def artifact(artifact_id: str, *parts: Json, append: bool = False, last: bool = True, **fields: object) -> Json:
    whole = {"artifactId": artifact_id, "parts": list(parts), **fields}
    return {"artifactUpdate": {"artifact": whole, "append": append, "lastChunk": last}}


DONE = status("COMPLETED")
SIX_PARTS = {
    "summary": text("Order 12 is ready. Grüße 👋"),
    "invoice": pdf_part("invoice.pdf"),
    "validation": {"data": {"valid": True, "warnings": ["No postcode"]}},
    "route": text("Harbour, then the north depot."),
    "totals": {"data": {"net": 100, "tax": 19.5}},
    "manifest": pdf_part("manifest.pdf"),
}
FORM = {"data": {"type": "object", "properties": {"depot": {"enum": ["north", "south"]}}, "required": ["depot"]}}


def scripts(origin: str) -> dict[str, list[Json]]:
    """An agent plays the first script whose words are in the message. `echo` makes an artifact of what it was sent."""
    return {
        "Stamp this.": [{"echo": "parts"}, artifact("stamped", pdf_part("stamped.pdf"), name="Stamped copy"), DONE],
        "Send the papers.": [
            *(
                artifact(f"paper-{place}", part, name=name, description=f"The {name} of order 12.")
                for place, (name, part) in enumerate(SIX_PARTS.items())
            ),
            DONE,
        ],
        "Name a price.": [
            artifact("price", {"data": {"price": 140}}, name="First price"),
            artifact("terms", text("Valid for a week.")),
            artifact("price", {"data": {"price": 120}}, name="Best price"),
            DONE,
        ],
        "Ship fireworks.": [status("REJECTED", text("We do not ship dangerous goods."))],
        "Make a quote.": [
            artifact("quote", text("Draft: 140")),
            artifact("terms", text("Valid for a week.")),
            status("INPUT_REQUIRED", text("Which depot?"), FORM),
        ],
        "From the north.": [{"echo": "parts"}, artifact("quote", text("Final: 120")), DONE],
        "Book five.": [
            artifact("booking", {"data": {"booked": 2}}),
            status("COMPLETED", text("Only 2 of 5 were booked.")),
        ],
        "List the order.": [artifact("order", text("Order 12"), text("3 parcels")), DONE],
        "Tell the story.": [
            status("WORKING", text("Recalling it.")),
            artifact(APPENDED_ARTIFACT, text("It left "), last=False, name="Story"),
            artifact(APPENDED_ARTIFACT, text("the harbour "), append=True, last=False),
            artifact(APPENDED_ARTIFACT, text("at nine. ☕"), append=True),
            DONE,
        ],
        "Tell two things.": [
            artifact(APPENDED_ARTIFACT, text("It left "), last=False),
            artifact("weather", text("It rained.")),
            artifact(APPENDED_ARTIFACT, text("at nine."), append=True),
            DONE,
        ],
        "Say hello.": [{"message": agent_message(text("Hello."), {"data": {"open": True}})}],
        "Print a label.": [
            artifact(
                "label", {"url": f"{origin}/files/{LABEL_FILE}", "mediaType": "application/pdf", "filename": LABEL_FILE}
            ),
            DONE,
        ],
        "Make a table.": [
            artifact(
                "table",
                {"text": "| 12 | 3 |", "mediaType": "text/markdown", "metadata": {"row": CONFIDENTIAL}},
                {"data": [12, 3]},
                metadata={"host": CONFIDENTIAL},
            ),
            DONE,
        ],
        "Break down.": [status("FAILED", text(f"Traceback: the {CONFIDENTIAL} database is down"))],
        "Who am I?": [{"echo": "request"}, DONE],
    }


@dataclass(frozen=True)
class Scenario:
    parts: list[Json]
    # Words that the last result has to hold when called directly, so that two empty results do not pass as equal.
    shows: str
    ends: str = "COMPLETED"
    # Makes the reply from the parts of the agent's question, if it asks one.
    reply: Callable[[list[Json]], list[Json]] | None = None


def result_for(response: Json) -> Callable[[list[Json]], list[Json]]:
    """Answers a call that an ADK agent addressed to its caller."""

    def reply(question: list[Json]) -> list[Json]:
        (call,) = (part["data"] for part in question if part.get("metadata", {}).get("adk_type") == "function_call")
        result = {"id": call["id"], "name": call["name"], "response": response}
        return [{"data": result, "metadata": {"adk_type": "function_response"}}]

    return reply


PDF_IN_AND_OUT = Scenario([text("Stamp this."), pdf_part("order.pdf")], pdf_part("order.pdf")["raw"])
SDK_SCENARIOS = {
    "pdf": PDF_IN_AND_OUT,
    "six-artifacts": Scenario([text("Send the papers.")], "The manifest of order 12."),
    "replacement": Scenario([text("Name a price.")], "Best price"),
    "rejection": Scenario([text("Ship fireworks.")], "dangerous goods", "REJECTED"),
    "form": Scenario(
        [text("Make a quote.")], "Final: 120", reply=lambda _: [text("From the north."), {"data": {"depot": "north"}}]
    ),
    "closing-message": Scenario([text("Book five.")], "Only 2 of 5"),
    "two-text-parts": Scenario([text("List the order.")], "3 parcels"),
    "chunks": Scenario([text("Tell the story.")], "the harbour"),
    "interleaved-chunks": Scenario([text("Tell two things.")], "at nine."),
    "only-a-message": Scenario([text("Say hello.")], "Hello."),
    "file-by-address": Scenario([text("Print a label.")], pdf_part(LABEL_FILE)["raw"]),
    "media-type-and-list": Scenario([text("Make a table.")], "| 12 | 3 |"),
    "failure": Scenario([text("Break down.")], "FAILED", "FAILED"),
}
ADK_SCENARIOS = {
    "thought": Scenario([text("Say hello.")], "Good morning."),
    "tool": Scenario([text("Is it in stock?")], "3 are in stock."),
    "long-running-call": Scenario([text("Ship it.")], "the north depot", reply=result_for({"depot": "north"})),
    "refund-approved": Scenario(
        [text("Refund order 12.")], "Order 12 is refunded.", reply=result_for({"confirmed": True})
    ),
    "refund-declined": Scenario(
        [text("Refund order 12.")], "Nothing was done.", reply=result_for({"confirmed": False})
    ),
}
