// What the reader has chosen. The address after `#` holds all of it, so that each view can be linked to.

const chosen = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function address(choices) {
  return `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`;
}

// A link keeps the filters that are set, and changes only those that it names.
function link(changes, ...children) {
  const href = () => address({ ...chosen(), section: "", mutant: "", ...changes });
  const node = Object.assign(element("a", "", ...children), { href: href() });
  node.dataset.key = JSON.stringify(changes);
  node.addEventListener("click", (event) => {
    node.href = href();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    rememberView();
    history.pushState(null, "", href());
    followAddress();
  });
  return node;
}

const NO_FILTERS = { search: "", port: "", mutator: "", file: "", show: "" };

function defaultVerdicts() {
  return run.gates.some((gate) => gate.counts.unexcused) ? "unexcused" : "unexcused,inherited,debt,excused";
}

const shownVerdicts = (choices) => (choices.show ?? defaultVerdicts()).split(",");

function searchFor(query = "") {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (...texts) => {
    const all = words.length ? texts.join(" ").toLowerCase() : "";
    return words.every((word) => all.includes(word));
  };
}

// There may be very many detected mutants, so they come as short rows.
function detectedMutant([id, line, column, scope, mutator, change, status_label]) {
  return { id, line, column, scope, mutator, change, status_label, verdict: "detected", before: [], tests: [], evidence: [] };
}

let everyMutant = null;

function allMutants() {
  everyMutant ??= run.gates.flatMap((gate) => gate.files.flatMap((file) => {
    const mutants = [...file.mutants, ...file.detected.map(detectedMutant)];
    mutants.sort((a, b) => a.line - b.line || a.column - b.column);
    return mutants.map((mutant) => Object.assign(mutant, { gate, file }));
  }));
  return everyMutant;
}

// All the filters hold at once. `hidden` has the mutants that the search finds and another filter takes away.
function matchingMutants(choices) {
  if (choices.mutant) {
    return { shown: allMutants().filter((mutant) => mutant.id.startsWith(choices.mutant)), hidden: [] };
  }
  const fits = searchFor(choices.search);
  const verdicts = shownVerdicts(choices);
  const shown = [];
  const hidden = [];
  for (const mutant of allMutants()) {
    const place = `${mutant.file.path}:${mutant.line}:${mutant.column}`;
    if (!fits(place, mutant.scope, mutant.id, mutant.mutator, mutant.before, mutant.change)) continue;
    const passes = verdicts.includes(mutant.verdict)
      && (!choices.port || mutant.gate.name === choices.port)
      && (!choices.mutator || mutant.mutator === choices.mutator)
      && (!choices.file || mutant.file.path === choices.file);
    if (passes) shown.push(mutant);
    else if (choices.search) hidden.push(mutant);
  }
  return { shown, hidden };
}

// Back and Forward bring the reader to the same open boxes, focus and place.
function rememberView() {
  const open = [...document.querySelectorAll("details[open]")].map((box) => box.dataset.key);
  const focused = document.activeElement;
  const focus = { key: focused?.dataset.key, section: focused?.closest("section")?.id };
  history.replaceState({ open, focus, scroll: window.scrollY }, "");
}

function restoreView({ focus, scroll }) {
  const candidates = byId(focus.section)?.querySelectorAll("a[data-key]") ?? [];
  [...candidates].find((node) => node.dataset.key === focus.key)?.focus({ preventScroll: true });
  window.scrollTo(0, scroll);
}
