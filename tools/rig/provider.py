"""A mock model provider that speaks OpenAI's chat completions. The user's last message names the script to play."""

import asyncio
import contextlib
import json
import re
import sys
from dataclasses import dataclass

from rig.process import Process, free_port
from rig.web import Json

PIECE = "The answer is here. "
PIECES = 20
ANSWER = PIECE * PIECES
REASONING = "This needs some thought."


@dataclass(frozen=True)
class Script:
    pieces: int = PIECES
    pause_before_each: float = 0
    thinking_seconds: float = 0


SCRIPTS = {
    "slow": Script(pause_before_each=1),
    "unhurried": Script(pause_before_each=0.05),
    # Longer than the five seconds after which stock Python clients give up on a silent server.
    "think": Script(thinking_seconds=7),
}


def script_for(message: str) -> Script:
    """A message such as "500 pieces" gets that many. One that names no script gets the whole answer at once."""
    if asked := re.fullmatch(r"(\d{1,6}) pieces", message):
        return Script(pieces=int(asked[1]))
    return SCRIPTS.get(message, Script())


def is_whole(answer: str) -> bool:
    """The lookup engine leaves out the last space."""
    return answer.strip() == ANSWER.strip()


class Provider(Process):
    def __init__(self) -> None:
        port = free_port()
        super().__init__([sys.executable, "-m", "rig.provider", port], port)
        self.base_url = f"{self.url}/v1"


def chunked(data: str) -> bytes:
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)


def delta(change: Json, finish_reason: str | None = None, **more: Json) -> bytes:
    choice = {"index": 0, "delta": change, "finish_reason": finish_reason}
    return chunked(json.dumps({"object": "chat.completion.chunk", "model": "mock", "choices": [choice], **more}))


async def play(script: Script, writer: asyncio.StreamWriter) -> None:
    writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n")
    if script.thinking_seconds:
        writer.write(delta({"reasoning_content": REASONING}))
        await asyncio.sleep(script.thinking_seconds)
    piece = delta({"content": PIECE})
    for _ in range(script.pieces):
        if script.pause_before_each:
            await asyncio.sleep(script.pause_before_each)
        writer.write(piece)
        await writer.drain()
    usage = {"prompt_tokens": 100, "completion_tokens": script.pieces, "total_tokens": 100 + script.pieces}
    writer.write(delta({}, "stop", usage=usage) + chunked("[DONE]") + b"0\r\n\r\n")


async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
        while head := (await reader.readuntil(b"\r\n\r\n")).lower():
            if not head.startswith(b"post /v1/chat/completions "):
                writer.write(b"HTTP/1.1 404 Not Found\r\nconnection: close\r\ncontent-length: 0\r\n\r\n")
                return
            length = int(head.partition(b"content-length:")[2].split()[0])
            last = json.loads(await reader.readexactly(length))["messages"][-1]
            await play(script_for(str(last["content"])), writer)


async def serve(port: int) -> None:
    server = await asyncio.start_server(converse, "127.0.0.1", port, backlog=4096)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1])))
