// The rest of what the run says: its gates, their entries and their gaps, the weakenings and the parity cells.

function gateCard(gate) {
  const reason = gate.reason?.split("\n")[0];
  const toEntries = gate.entries.length > 0 && link({ section: "entries", gate: gate.name }, gate.allowlist);
  return element("article", "card",
    element("h3", "", gate.name, badge(gate.status)),
    quiet([gate.tool, gate.tool_version].filter(Boolean).join(" ")),
    reason && element("p", "reason", link({ ...NO_FILTERS, section: gate.section, gate: gate.name }, prose(reason))),
    gate.counts.total > 0 && bar(gate.counts),
    element("p", "", prose(gate.summary.replace(/(\d) /g, "$1\u00a0"))),
    gate.remarks.map(quiet),
    toEntries && element("p", "quiet", toEntries));
}

function entryRow({ gate, entry }) {
  const code = element("code", "", entry.line);
  const approval = [entry.approved_by, entry.approved_on, entry.expires && `expires ${entry.expires}`];
  const row = element("tr", "",
    element("td", "", badge(entry.state), quiet(entry.kind)),
    element("td", "",
      entry.mutant ? link({ mutant: entry.mutant }, code) : code,
      element("p", "quiet", `${entry.original ?? "…"} → ${entry.replacement || "(removed)"}`),
      element("p", "quiet", [gate.name, entry.file, entry.scope].filter(Boolean).join(" · "))),
    element("td", "",
      entry.reason,
      entry.message && element("p", "", element("em", "", prose(entry.message))),
      element("p", "quiet", approval.filter(Boolean).join(", ")),
      element("p", "quiet", `${entry.allowlist_file ?? gate.allowlist}:${entry.allowlist_line}`)));
  row.dataset.gate = gate.name;
  return row;
}

function headingOf(entry) {
  if (!["used", "unchecked"].includes(entry.state)) return "To look at";
  return entry.kind === "debt" ? "Debt" : "Equivalent or unreachable";
}

function showEntries(gates, choices) {
  const fits = searchFor(choices.search);
  const isWanted = (entry) => {
    if (choices.mutant) return entry.mutant?.startsWith(choices.mutant);
    const isInFile = !choices.file || `/${choices.file}`.endsWith(`/${entry.file}`);
    return isInFile && (!choices.mutator || entry.mutator === choices.mutator) && fits(...Object.values(entry));
  };
  const entries = gates.flatMap((gate) => gate.entries.filter(isWanted).map((entry) => ({ gate, entry })));
  const wholeRow = (node) => element("tr", "", Object.assign(element("td", "", node), { colSpan: 3 }));
  const cards = [];
  for (const heading of ["To look at", "Equivalent or unreachable", "Debt"]) {
    const own = entries.filter(({ entry }) => headingOf(entry) === heading);
    if (!own.length) continue;
    const rows = table(["State", "Mutant", "Reason"], paged(own, entryRow, wholeRow));
    cards.push(element("div", "card", element("h3", "", `${heading} (${own.length})`), rows));
  }
  byId("entry-list").replaceChildren(...(cards.length ? cards : [quiet("None.")]));
}

function gapCard(gate) {
  const breaches = gate.violations.map((breach) => `${breach.file}:${breach.line}: ${breach.message}`);
  const items = [...gate.remarks, ...gate.notes, ...breaches, ...gate.left_out];
  const hasStopped = !["passed", "failed"].includes(gate.status);
  if (!hasStopped && !items.length) return null;
  const card = element("div", "card",
    element("h3", "", gate.name, hasStopped && badge(gate.status)),
    hasStopped && element("pre", "", prose(gate.reason)),
    element("ul", "", paged(items, (item) => element("li", "", prose(item)))));
  card.dataset.gate = gate.name;
  return card;
}

function showGaps(gates) {
  const cards = gates.map(gapCard).filter(Boolean);
  byId("gap-list").replaceChildren(...(cards.length ? cards : [quiet("Nothing.")]));
}

function weakeningCard(weakening) {
  const code = weakening.code.map((text) => element("pre", { "-": "removed", "+": "added" }[text[0]], text));
  return element("div", "card", element("p", "", badge("debt", weakening.kind), " ", prose(weakening.text)), code);
}

function matrixCard(matrix) {
  const rows = matrix.rows.map(([name, cells]) => element("tr", "",
    element("th", "", name), cells.map(([status, text]) => element("td", "", badge(status, text)))));
  const failures = matrix.failures.map((text) => element("pre", "", text.replaceAll("\n", "\n  ")));
  return element("div", "card", element("h3", "", matrix.title), table(["", ...matrix.columns], rows), failures);
}

function showOverview() {
  document.title = `mutagate: ${run.status}`;
  byId("status").append(badge(run.status));
  const about = [run.started, run.git?.revision?.slice(0, 10), run.git?.dirty && "uncommitted changes"];
  byId("about").append(about.filter(Boolean).join(" · "));
  byId("gates").append(...run.gates.map(gateCard));
  byId("weakenings").hidden = !run.weakenings.length;
  byId("weakenings").append(...paged(run.weakenings, weakeningCard));
  const matrices = run.gates.flatMap((gate) => gate.matrices).sort((a, b) => b.has_failed - a.has_failed);
  if (matrices[0]?.has_failed) byId("gates").after(byId("parity"));
  byId("parity").hidden = !matrices.length;
  byId("matrices").append(...matrices.map(matrixCard));
}
