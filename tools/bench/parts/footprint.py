"""What Doorplate costs before anyone calls."""

import re
import statistics
import time

from bench.run import SERVER_CPU, Run, Table
from rig import shop, web
from rig.installation import Installation


def start_up(run: Run) -> None:
    """time from starting the process to a green /readyz, and anonymous memory when idle"""
    table, times = Table("Start-up", "Start", "Ready after ms", "Anonymous MiB when idle"), []
    with Installation() as installation:
        for title in ["First, on an empty folder", *["Again, with an agent"] * 5]:
            start = time.perf_counter()
            with installation.serve(cpu=SERVER_CPU) as server:
                times.append((time.perf_counter() - start) * 1000)
                if len(times) == 1:
                    owner = installation.first_owner(server)
                    door = owner.open_door(shop.create(owner))
                door.through(server.url).card()
                door.through(server.url).send(shop.QUESTION).completed()
                table.row(title, times[-1], server.anonymous_mib())
    run.at_most("Ready after the first start", times[0], 200, "ms")
    run.at_most("Ready after a restart, median", statistics.median(times[1:]), 200, "ms")


def bundle(run: Run) -> None:
    """the size of the cabinet's wasm as it is served"""
    table, kilobytes = Table("The wasm bundle", "Encoding", "KB", "Cache-Control"), {}
    with Installation() as installation, installation.serve() as server:
        page = web.request("GET", f"{server.url}/cabinet/sign-in").ok().body.decode()
        (path,) = set(re.findall(r"/cabinet/assets/[\w.-]+\.wasm", page))
        for encoding in ("identity", "gzip", "br"):
            reply = web.request("GET", server.url + path, headers={"Accept-Encoding": encoding}).ok()
            caching = reply.headers["Cache-Control"]
            if reply.headers.get("Content-Encoding", "identity") != encoding or "immutable" not in caching:
                raise RuntimeError(f"asked for {encoding}, cacheable for ever, and got:\n{reply.headers}")
            kilobytes[encoding] = len(reply.body) / 1000
            table.row(encoding, kilobytes[encoding], caching)
    run.at_most("The wasm bundle, with Brotli", kilobytes["br"], 500, "KB")
