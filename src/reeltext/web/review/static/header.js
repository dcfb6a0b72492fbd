// The header: how much is done, and how much needed correcting.

import { byId, element, notice } from "./dom.js";
import { isFiltered, narrow } from "./filters.js";
import { isSettled, stateOf, store } from "./store.js";

const reviewed = (items) => items.filter(isSettled).length;

export function showHeader(table, onPick) {
  const { name, reviewer, forms, warnings } = store.study;
  byId("study").textContent = name;
  byId("reviewer").textContent = reviewer;
  notice("warning", warnings.join(" "));
  const conflicts = store.ordered.filter((item) => stateOf(item) === "conflict").length;
  notice("conflicts", conflicts && `${conflicts} conflict${conflicts === 1 ? "" : "s"}`);
  const tabs = byId("tabs");
  Object.entries(forms).forEach(([kind, { title }], index) => {
    const items = store.ordered.filter((item) => item.table === kind);
    // A tab that was replaced between the press and the release would lose the click.
    const tab = tabs.children[index] ?? tabs.appendChild(element("button", {}, title, element("small")));
    Object.assign(tab, { ariaCurrent: String(kind === table), onclick: () => onPick(kind) });
    tab.lastChild.textContent = items.length ? `${reviewed(items)} / ${items.length}` : "";
    // A rate among items that were picked by their verdicts would say nothing.
    if (kind === table) showRate(narrow(items, ["state", "reviewer"]), items.length);
  });
}

function showRate(items, total) {
  Object.assign(byId("progress"), { max: items.length || 1, value: reviewed(items) });
  const sample = items.filter((item) => item.sampled);
  const done = reviewed(sample);
  const corrected = sample.filter((item) => ["edited", "rejected"].includes(stateOf(item))).length;
  const scope = isFiltered() && items.length < total ? " in this filter" : "";
  const text =
    done < sample.length
      ? `Random sample${scope}: ${done} of ${sample.length} reviewed`
      : `Correction rate${scope} ${Math.round((100 * corrected) / done)}% (${corrected} of ${done})`;
  byId("rate").textContent = sample.length ? text : "";
}
