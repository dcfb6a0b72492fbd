// Building the page. Strings only ever become text nodes, so markup in a reply stays text.
// These files are joined into one classic script, since a page on file:// cannot load modules.
"use strict";

const guide = JSON.parse(document.getElementById("guide").textContent);

/** `tag` may carry classes, as in `td.number`. Children that are null or false are left out. */
function element(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = Object.assign(document.createElement(name), properties);
  made.classList.add(...classes.filter(Boolean));
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

const text = (tag, ...children) => element(tag, {}, ...children);
const percent = (share) => `${100 * share}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Rounds in the same two steps as the tables do, so that a mean shows the digits that were clicked. */
function figure({ decimals }, value, signDisplay = "negative") {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const style = { ...digits, roundingMode: "halfEven", useGrouping: false, signDisplay };
  return value == null ? "–" : new Intl.NumberFormat("en", style).format(value.toFixed(7));
}

/** A cell that names its column, for when a narrow screen stacks the cells. */
function cell(tag, column, ...children) {
  const made = text(tag, ...children);
  made.dataset.column = column;
  return made;
}

/** 83.5 is `1:23.5`. */
function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  const rest = (tenths % 600) / 10;
  return `${Math.floor(tenths / 600)}:${rest < 10 ? "0" : ""}${rest}`;
}

function address(view, where) {
  const given = Object.entries(where).filter(([, value]) => value != null && value !== "");
  return `#${view}?${new URLSearchParams(given)}`;
}

/** Keep choices in the address, so that a reload or a link restores them. */
function remember(choices) {
  const { name, where } = currentAddress();
  history.replaceState(null, "", address(name || "leaderboard", { ...where, ...choices }).replace(/\?$/, ""));
}

function currentAddress() {
  const [, name, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { name, where: Object.fromEntries(new URLSearchParams(query)) };
}

/** What became of a request by one metric. Null if it has no such score. */
function outcomeOf(request, metric) {
  if ((request.scores ?? request)[metric.key] == null) return null;
  return (request.rights >> metric.bit) & 1 ? "right" : request.miss;
}

function outcomePill(outcome) {
  const [name, meaning] = guide.outcomes[outcome] ?? ["unscored", "The next run asks again."];
  return element(`span.pill.${outcome ?? "unscored"}`, { title: meaning }, name);
}

/** Each of `terms` is a label and its meaning. */
function glossary(terms) {
  const explained = terms.filter((term) => term?.[1]);
  return explained.length > 0 && text("dl.terms", explained.map(([label, meaning]) => text("div", text("dt", label), " ", text("dd", meaning))));
}

function replyWords(reply, status) {
  return reply || text("span.faint", status === "ok" ? "(empty)" : `(${status})`);
}

function chosenMetric(where) {
  const { metrics, first } = guide.boards[where.board];
  return metrics.find(({ key }) => key === where.metric) ?? metrics.find(({ key }) => key === first);
}
