// The top line: what is open, what is selected, and the theme.
import { byId, el, fill } from "../dom.js";
import { formatDuration, formatTime } from "../format.js";
import { state } from "../state.js";

function showSelection() {
  const { range } = state.get();
  const onclick = () => state.update({ range: null });
  const title = "The panels show only this range. Click to clear it";
  const text = range && `${formatDuration(range[1] - range[0])} from ${formatTime(range[0])}`;
  fill(byId("selection"), text && el("button", { onclick, title }, `Selected: ${text} ×`));
}

/** @param {import("../api.js").Source} source */
export function mountHeader({ path, format, duration }) {
  const name = path.split("/").filter(Boolean).at(-1) ?? path;
  document.title = `${name} · tracemill`;
  fill(byId("title"), name);
  byId("title").title = path;
  fill(byId("extent"), format, duration > 0 && ` · ${formatDuration(duration)}`);
  state.subscribe((_, changed) => changed.has("range") && showSelection());
  showSelection();
}

export function mountTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const usual = () => (prefersDark.matches ? "dark" : "light");
  const present = () => state.get().theme ?? usual();
  const show = () => {
    document.documentElement.dataset.theme = present();
    fill(byId("theme"), present() === "dark" ? "Light" : "Dark");
    dispatchEvent(new Event("themechange"));
  };
  byId("theme").onclick = () => {
    const other = present() === "dark" ? "light" : "dark";
    state.update({ theme: other === usual() ? null : other }, { replace: true });
  };
  prefersDark.addEventListener("change", show);
  state.subscribe((_, changed) => changed.has("theme") && show());
  show();
}
