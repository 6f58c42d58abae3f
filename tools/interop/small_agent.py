"""An agent that answers "Paid.", for tests of the way to it."""

import json
from contextlib import AbstractContextManager

from rig.recorder import Answer, Received, Recorder, as_json, recorder


def small_agent(scheme: str = "http") -> AbstractContextManager[Recorder]:
    def answer(request: Received) -> Answer:
        if request.method == "GET":
            modes = {"defaultInputModes": ["text/plain"], "defaultOutputModes": ["text/plain"]}
            card = {"name": "Billing", "description": "Bills.", "version": "1.0.0", "capabilities": {}, "skills": []}
            url = f"{scheme}://{request.headers['Host']}/rpc"
            return as_json({**card, **modes, "protocolVersion": "0.3.0", "url": url})
        said = {"kind": "message", "role": "agent", "messageId": "1", "parts": [{"kind": "text", "text": "Paid."}]}
        return as_json({"jsonrpc": "2.0", "id": json.loads(request.body)["id"], "result": said})

    return recorder(answer)
