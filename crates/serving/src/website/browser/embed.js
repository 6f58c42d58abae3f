// Doorplate's chat button. The chat itself loads when it is first opened.
(() => {
  const CHOSEN_COLOR = "";
  const chat = new URL(document.currentScript.src.replace(/\/embed\.js.*/, ""));
  const STYLE = `:host{all:initial}
button,iframe{position:fixed;z-index:2147483000;border:0;box-sizing:border-box}
button{display:grid;place-items:center;padding:0;cursor:pointer;border-radius:50%;color:var(--ink);background:var(--color)}
button:focus-visible{outline:2px solid var(--ink);outline-offset:-5px}
svg{width:24px;height:24px;fill:none;stroke:currentColor;stroke-width:2;stroke-linecap:round;stroke-linejoin:round}
#open{right:20px;bottom:20px;width:56px;height:56px;box-shadow:0 0 0 1px #8884,0 4px 16px #0004}
iframe{--height:min(620px,100dvh - 40px);right:20px;bottom:20px;width:390px;height:var(--height);border-radius:14px;color-scheme:light dark;background:Canvas;box-shadow:0 0 0 1px #8884,0 12px 40px #0005}
#close{right:26px;bottom:calc(min(620px,100dvh - 40px) - 30px);width:44px;height:44px}
@media (max-width:480px),(max-height:480px){iframe{inset:0;width:100%;height:100%;border-radius:0}#close{top:6px;right:6px;bottom:auto}}
@media print{button,iframe{display:none}}
[hidden]{display:none}`;

  function siteColor() {
    const pen = document.createElement("canvas").getContext("2d");
    pen.fillStyle = "#4f46e5";
    // What is not a colour leaves the one before it.
    pen.fillStyle = document.querySelector("meta[name=theme-color]")?.content;
    pen.fillStyle = getComputedStyle(document.body).accentColor;
    pen.fillStyle = CHOSEN_COLOR;
    if (pen.fillStyle.startsWith("#")) return pen.fillStyle;
    pen.fillRect(0, 0, 1, 1);
    const parts = [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    return "#" + parts.map((part) => part.toString(16).padStart(2, "0")).join("");
  }

  function button(id, label, shape) {
    const made = Object.assign(document.createElement("button"), { id, ariaLabel: label });
    const [svg, path] = ["svg", "path"].map((name) => document.createElementNS("http://www.w3.org/2000/svg", name));
    path.setAttribute("d", shape);
    made.appendChild(svg).append(path);
    return made;
  }

  function start() {
    const color = siteColor();
    const [red, green, blue] = [1, 3, 5].map((at) => ((parseInt(color.substr(at, 2), 16) + 14) / 269) ** 2.4);
    const ink = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
    const root = document.body.appendChild(document.createElement("doorplate-chat")).attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`${STYLE}button{--color:${color};--ink:${ink}}`);
    root.adoptedStyleSheets = [sheet];
    const open = root.appendChild(button("open", "Open chat", "M4 4h16v12H9l-5 4z"));
    const close = button("close", "Close chat", "M6 6l12 12M18 6L6 18");
    const frame = Object.assign(document.createElement("iframe"), { title: "Chat" });

    const show = (shown) => {
      frame.hidden = close.hidden = !(open.hidden = shown);
      (shown ? frame : open).focus();
    };
    open.onclick = () => {
      if (!frame.src) {
        const given = new URLSearchParams({ color });
        try {
          given.set("secret", sessionStorage.getItem(chat) ?? "");
        } catch {}
        frame.src = `${chat}#${given}`;
        root.append(frame, close);
      }
      show(true);
    };
    close.onclick = () => show(false);
    close.onkeydown = ({ key }) => key === "Escape" && show(false);
    addEventListener("message", ({ source, origin, data }) => {
      if (source !== frame.contentWindow || origin !== chat.origin) return;
      if (data.close) show(false);
      // Only where the browser denies the frame a storage of its own.
      if (data.keep) sessionStorage.setItem(chat, data.keep);
    });
  }

  document.body ? start() : addEventListener("DOMContentLoaded", start);
})();
