"""The chart of docs/performance.md: a panel of bars for each load."""

from collections.abc import Mapping

from bench.run import figure
from bench.servers import DOORPLATE, TITLES

PANEL_WIDTH, PANEL_HEIGHT = 440, 170
LABEL_WIDTH, LONGEST_BAR, ROW_HEIGHT = 150, 200, 24
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.title, .ours text { font-weight: 600 }
.page { fill: #fff }
.bar { fill: #b6bdc7 }
.ours .bar { fill: #4f46e5 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .page { fill: #0d1117 }
  .bar { fill: #4b5563 }
  .ours .bar { fill: #818cf8 }
}
"""


def draw(panels: Mapping[str, Mapping[str, float]]) -> str:
    """`panels` gives, under each title, the rate of each server."""
    width, height = 2 * PANEL_WIDTH, (len(panels) + 1) // 2 * PANEL_HEIGHT + 10
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" role="img">',
        "<title>Requests a second on one core</title>",
        f"<style>{STYLE}</style>",
        '<rect class="page" width="100%" height="100%" rx="8"/>',
    ]
    for place, (title, rates) in enumerate(panels.items()):
        lines.append(f'<g transform="translate({place % 2 * PANEL_WIDTH + 16} {place // 2 * PANEL_HEIGHT + 28})">')
        lines.append(f'<text class="title">{title}, requests a second</text>')
        fastest = max(rates.values())
        for row, server in enumerate(sorted(rates, key=lambda server: -rates[server]), start=1):
            length = max(1, round(rates[server] / fastest * LONGEST_BAR))
            lines.append(
                f'<g class="{"ours" if server == DOORPLATE else "peer"}" transform="translate(0 {row * ROW_HEIGHT})">'
                f"<text>{TITLES[server]}</text>"
                f'<rect class="bar" x="{LABEL_WIDTH}" y="-12" width="{length}" height="15" rx="2"/>'
                f'<text x="{LABEL_WIDTH + length + 6}">{figure(rates[server])}</text></g>'
            )
        lines.append("</g>")
    return "\n".join([*lines, "</svg>\n"])
