// Shows the section that the address names, so that links and the Back button work.

const VIEWS = new Map([
  ["questions", questionsView],
  ["question", questionView],
]);
const scrolls = new Map();
const STUDY_TITLE = document.title;

async function route(event) {
  const { hash } = location;
  const { name, where } = currentAddress();
  if (where.versus === where.model) delete where.versus;
  document.querySelector(".viewer")?.close();
  if (event) scrolls.set(new URL(event.oldURL).hash, scrollY);
  const sections = [...document.querySelectorAll("main > section")];
  let current = sections.slice(0, -1).find((section) => section.id === name) ?? sections[0];
  if (VIEWS.has(name)) {
    const content = await contentOf(name, where);
    if (location.hash !== hash) return;
    const focused = document.activeElement.name;
    current = sections.at(-1);
    current.replaceChildren(...content);
    if (focused) document.getElementsByName(focused)[0]?.focus();
  } else restoreChoices(current, where);
  for (const section of sections) section.classList.toggle("current", section === current);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${where.board ?? current.id}` ? "page" : null;
  }
  document.title = titleOf(current, name, where);
  scrollTo(0, scrolls.get(hash) ?? 0);
}

/** What a tab, a bookmark or the history calls this address. */
function titleOf(section, name, where) {
  const link = document.querySelector("nav a[aria-current]");
  const heading = VIEWS.has(name) && section.querySelector("h2, h3").textContent;
  const narrowed = name === "questions" ? [where.outcome && outcomeName(where.outcome), where.domain, where.tags] : [];
  return [heading, ...narrowed, link?.textContent, STUDY_TITLE].filter(Boolean).join(" · ");
}

async function contentOf(name, where) {
  try {
    if (!Object.hasOwn(guide.boards, where.board)) throw new Error("This report has no such task.");
    return await VIEWS.get(name)(where);
  } catch (error) {
    return [text("div.panel.empty", text("h3", "This cannot be shown"), text("p", error.message))];
  }
}

/** Show the tabs and the unranked rows that the address names. */
function restoreChoices(section, where) {
  for (const group of section.querySelectorAll(".switch[data-name]")) {
    const labels = [...group.children].map((button) => button.textContent);
    const chosen = labels.includes(where[group.dataset.name]) ? where[group.dataset.name] : group.dataset.first;
    const tabs = group.closest(".panel").querySelectorAll(".tab");
    labels.forEach((label, place) => {
      group.children[place].ariaPressed = label === chosen;
      tabs[place].classList.toggle("current", label === chosen);
    });
  }
  for (const box of section.querySelectorAll(".group input")) {
    box.checked = box.name in where ? where[box.name] === "true" : box.defaultChecked;
  }
}

function choose(control, choices) {
  remember(choices);
  restoreChoices(control.closest("section"), currentAddress().where);
}

/** On file://, a browser would show a linked file instead of saving it. */
async function save({ download }) {
  const href = URL.createObjectURL(new Blob([(await load("tables"))[download]]));
  element("a", { href, download }).click();
}

document.documentElement.classList.add("scripted");
history.scrollRestoration = "manual";
addEventListener("DOMContentLoaded", () => route());
addEventListener("load", () => scrollTo(0, 0));
addEventListener("hashchange", route);
addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches(".switch[data-name] button")) choose(target, { [target.parentNode.dataset.name]: target.textContent });
  if (target.matches(".group input")) choose(target, { [target.name]: String(target.checked) });
  if (target.matches(".exports a")) {
    event.preventDefault();
    save(target);
  }
});
addEventListener("keydown", ({ key, altKey, metaKey, target }) => {
  const rel = { ArrowLeft: "prev", ArrowRight: "next" }[key];
  if (rel && !altKey && !metaKey && !target.closest("dialog")) document.querySelector(`.current a[rel=${rel}]`)?.click();
});
