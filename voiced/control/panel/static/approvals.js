import { command, get, request } from "./api.js";
import { $, fill, h, readable } from "./dom.js";
import { t, tag } from "./words.js";

// A new card takes the place of the last, and the second half of a double click must not answer it.
const ARMED_AFTER_MS = 500;
const shown = new Map();

/** A card that is already there is left alone, with whatever the user has chosen on it. */
export function drawCards(pending) {
  const cards = new Map(pending.map((card) => [JSON.stringify([document.documentElement.lang, card]), card]));
  for (const [key, element] of shown) {
    if (cards.has(key)) continue;
    element.remove();
    shown.delete(key);
  }
  for (const [key, card] of cards) {
    if (!shown.has(key)) shown.set(key, $("cards").appendChild(approval(card)));
  }
  Object.assign($("badge"), { textContent: pending.length, hidden: !pending.length });
}

function approval(card) {
  const hasScope = card.level === "S2" && card.kind !== "plan" && !card.is_crawl;
  const options = ["action", "pattern", "task", "always"].map((value) =>
    h("option", { value, selected: value === "pattern" }, t(`scope_${value}`)),
  );
  const scope = h("select", null, options);
  const library = h("input", { type: "checkbox", checked: card.into_library });
  const personal = h("input", { type: "checkbox", checked: card.may_hold_personal_data });
  const changed = (box, before) => (box.checked === before ? null : box.checked);
  const answer = (decision) => () =>
    command("answer", {
      target: card.action_id,
      confirmation: card.confirmation,
      decision,
      scope: scope.value === "always" && decision !== "approved" ? "pattern" : scope.value,
      into_library: changed(library, card.into_library),
      may_hold_personal_data: changed(personal, card.may_hold_personal_data),
    });
  const approve = h("button.primary", { onclick: answer("approved"), disabled: true }, t("approve"));
  setTimeout(() => (approve.disabled = false), ARMED_AFTER_MS);
  const title = card.is_crawl
    ? t("moreCard", card.pages)
    : card.kind === "plan"
      ? t("planCard", card.pages)
      : `${card.method} ${card.name}`;
  return h(
    "article.card.approval",
    null,
    h(
      "h2",
      null,
      `${t("needsYou")} · ${card.action_id}`,
      card.deferred ? tag("deferred") : h("span.tag.held", null, card.level),
    ),
    h("h3", null, title),
    card.level === "S3" && h("p", null, t("confirmation", card.confirmation)),
    facts(card),
    h(
      "div.actions",
      null,
      approve,
      h("button", { onclick: answer("denied") }, t("deny")),
      !card.deferred && h("button", { onclick: answer("deferred") }, t("defer")),
      hasScope && h("label", null, `${t("scope")} `, scope),
      h("label", null, library, ` ${t("intoLibrary")}`),
      h("label", null, personal, ` ${t("mayBePersonal")}`),
    ),
  );
}

function facts({ boundary, ...card }) {
  const isPage = card.kind === "page";
  const wide = {
    address: card.kind !== "plan" && `${card.method} ${card.url}`,
    touches: card.impact.map((line) => `${line.target} (${line.level})`).join(", "),
    parameters: Object.entries(card.parameters)
      .flatMap(([name, value]) => (value === null ? [] : `${name}: ${JSON.stringify(value)}`))
      .join(", "),
    redirects: card.redirects.map(readable).join(" → "),
  };
  const narrow = {
    tool: card.tool,
    boundary: t("boundaryText", boundary.level, boundary.hosts.join(" ") || t("none"), t(boundary.sensitivity)),
    leadsOn: t(boundary.leads_on ? "yes" : "no"),
    rate: boundary.per_minute,
    compensation: boundary.compensation,
    pages: isPage && card.pages,
    sourceType: card.source_type && t(card.source_type),
    proxy: card.proxy ?? t("none"),
    depth: String(card.depth),
    "robots.txt": isPage && t(card.robots ?? "unread"),
    expected: t("seconds", card.expected_s),
  };
  const rows = (name, values) =>
    Object.entries(values).map(
      ([key, value]) => (value && h(name, null, h("dt", null, t(key)), h("dd", null, value))) || null,
    );
  return h("dl", null, rows("div.wide", wide), rows("div", narrow));
}

export async function showRemembered() {
  const { remembered, allowed } = await get("remembered");
  const revoke = (host) => () =>
    request(`remembered/${encodeURIComponent(host)}`, { method: "DELETE" }).then(showRemembered);
  const rows = [...remembered, ...allowed].map(({ host, method, level }) =>
    h(
      "li.row",
      null,
      h("span.tag", null, method ?? level),
      h("span.grow", null, host),
      h("button", { onclick: revoke(host) }, t("revoke")),
    ),
  );
  fill(
    $("remembered"),
    h("h2", null, t("remembered")),
    rows.length ? h("ul", null, rows) : h("p.dim", null, t("nothingRemembered")),
  );
}
