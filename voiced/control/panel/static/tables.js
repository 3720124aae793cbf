import { get, request } from "./api.js";
import { $, fill, h } from "./dom.js";
import { t } from "./words.js";

export async function showTables(wanted) {
  const names = await get("tables");
  const chosen = wanted ?? names[0];
  const hadFocus = $("saved").contains(document.activeElement);
  const pick = (name) =>
    h(
      "li",
      null,
      h(
        "a",
        { href: `#tables/${encodeURIComponent(name)}`, ariaCurrent: name === chosen ? "true" : null },
        title(name),
        h("br"),
        h("small.dim", null, savedAt(name)),
      ),
    );
  fill($("saved"), names.length ? names.map(pick) : h("li.dim", null, t("noTables")));
  if (hadFocus) $("saved").querySelector("[aria-current]")?.focus();
  $("table").hidden = !chosen;
  if (!chosen) return;
  const {
    rows: [header = [], ...rows],
    has_more,
  } = await get(`tables/${encodeURIComponent(chosen)}`);
  const row = (cell) => (cells) =>
    h(
      "tr",
      null,
      cells.map((text) => h(cell, { title: text }, text)),
    );
  fill(
    $("table"),
    h("h3", null, title(chosen)),
    h(
      "div.actions",
      null,
      Object.entries({ CSV: "csv", Markdown: "md" }).map(([label, suffix]) =>
        h("button", { onclick: () => download(`${chosen}.${suffix}`) }, t("download", label)),
      ),
    ),
    h("div.sheet", { tabIndex: 0 }, h("table", null, row("th")(header), rows.map(row("td")))),
    has_more && h("p.dim", null, t("moreRows")),
  );
}

const title = (name) => name.replace(/^\d{8}-\d{6}-\d{3}-/, "");
const savedAt = (name) => name.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d).*/, "$1-$2-$3 $4:$5");

/** A plain link could not carry the token. */
async function download(name) {
  const href = URL.createObjectURL(await (await request(`tables/${encodeURIComponent(name)}`)).blob());
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
