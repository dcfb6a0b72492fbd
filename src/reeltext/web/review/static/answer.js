// The answering page: one question at a time, with its video and no answer.

import { post, request } from "./api.js";
import { byId, notice } from "./dom.js";
import * as player from "./player.js";

let question = null;
let shownAt = 0;
let sending = false;

function show({ person, answered, remaining, known, question: next }) {
  [question, shownAt] = [next, performance.now()];
  byId("reviewer").textContent = person;
  byId("rate").textContent = `${answered} answered, ${remaining} to go`;
  Object.assign(byId("progress"), { max: answered + remaining || 1, value: answered });
  document.body.classList.toggle("empty", !question);
  byId("panel").hidden = !question;
  notice("empty", question ? null : finished(known));
  player.load(question);
  if (!question) return;
  byId("task").textContent = question.task;
  byId("prompt").textContent = question.prompt;
  byId("take-time").hidden = !question.asksForTime;
  byId("reply").value = "";
  byId("reply").focus({ preventScroll: true });
}

function finished(known) {
  const others = known ? ` You have seen the answers to ${known} more, so they are left to someone else.` : "";
  return `No question is left for you.${others} Run “reeltext report” to score the answers.`;
}

/** The next question is shown only once this answer is stored. */
async function send(reply) {
  if (sending) return;
  sending = true;
  try {
    show(await post("answers", { key: question.key, reply, seconds: (performance.now() - shownAt) / 1000 }));
    notice("problem", null);
  } catch (error) {
    notice("problem", `Not saved. ${error.message}`);
  }
  sending = false;
}

byId("panel").onsubmit = (event) => {
  event.preventDefault();
  if (byId("reply").value.trim()) send(byId("reply").value);
};
// The second click of a double-click would pass on the next question too.
byId("pass").onclick = ({ detail }) => detail < 2 && send("");
byId("take-time").onclick = () => {
  byId("reply").value = `${Number(player.shownTime().toFixed(1))} s`;
  byId("reply").focus();
};

document.addEventListener("keydown", (event) => {
  if (!question || event.isComposing) return;
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.altKey && step) player.seek(player.shownTime() + step);
  else if (event.altKey && event.code === "KeyP") player.togglePlay();
  else if (event.key === "Enter" && !event.shiftKey && event.target === byId("reply")) byId("panel").requestSubmit();
  else return;
  event.preventDefault();
});

request("question")
  .then(async (response) => show(await response.json()))
  .catch((error) => {
    document.body.classList.add("empty");
    notice("empty", error.message);
  });
