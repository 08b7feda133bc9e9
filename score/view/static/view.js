"use strict";

const cards = [...document.querySelectorAll(".card")];
let saving = Promise.resolve(); // one at a time, so that the last key pressed is the label that stays

function save(card, label) {
  const { label: field } = card.querySelector(".label").elements;
  const output = card.querySelector("output");
  const body = new URLSearchParams({ row: card.dataset.row, sample_id: card.dataset.sample, label });
  output.textContent = "Saving…";
  saving = saving.then(async () => {
    try {
      const reply = await fetch("/label", { method: "POST", body, keepalive: true });
      if (!reply.ok) throw new Error(await reply.text());
      field.value = (await reply.json()).label;
      output.textContent = field.value ? "Saved" : "Removed";
      output.className = "";
      return true;
    } catch (error) {
      output.textContent = error instanceof TypeError ? "Not saved: steady view has stopped." : error.message;
      output.className = "failed";
      return false;
    }
  });
  return saving;
}

function labelFor(card, key) {
  if (key === "=") return card.dataset.answer || "no answer";
  if (key === "-") return "no answer";
  if (key === "Delete" || key === "Backspace") return "";
  return card.dataset.kind === "mcq" && /^[a-z]$/i.test(key) ? key.toUpperCase() : null;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const card = event.target.closest(".card");
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  const label = card && !event.repeat ? labelFor(card, event.key) : null;
  if (step) cards[card ? cards.indexOf(card) + step : 0]?.focus();
  else if (label !== null) save(card, label);
  else return;
  event.preventDefault();
});

for (const card of cards) {
  const form = card.querySelector(".label");
  form.addEventListener("change", () => save(card, form.elements.label.value));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    card.focus();
  });
}

for (const why of document.querySelectorAll(".why")) {
  why.addEventListener("toggle", async () => {
    const reply = await fetch(why.dataset.from);
    why.lastElementChild[reply.ok ? "innerHTML" : "textContent"] = await reply.text();
  }, { once: true });
}

for (const form of document.querySelectorAll(".filter")) {
  form.addEventListener("change", (event) => event.target.matches("select, [type=checkbox]") && form.requestSubmit());
  // The address holds only what is set.
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
}
