"""How a Python client takes its calls. stock.py is the other end."""

import asyncio
import json
import sys
import traceback
from collections.abc import Awaitable, Callable
from typing import Any

Json = dict[str, Any]


async def serve(make_call: Callable[[Json], Awaitable[Json]]) -> None:
    """Each line of input is a list of calls to make at once, and is answered by a line that lists their results."""

    async def result_of(call: Json) -> Json:
        try:
            return await make_call(call)
        except Exception:
            return {"error": traceback.format_exc(limit=-3)}

    while line := await asyncio.to_thread(sys.stdin.readline):
        print(json.dumps(await asyncio.gather(*map(result_of, json.loads(line)))), flush=True)
