// Mutants: by finding, and in their files.

const CONTEXT_LINES = 3;
const COPIED_MILLISECONDS = 1500;

function copyButton(command) {
  const label = "Copy approve command";
  return button(label, async (node) => {
    try {
      await navigator.clipboard.writeText(command);
      node.textContent = "Copied";
      setTimeout(() => { node.textContent = label; }, COPIED_MILLISECONDS);
    } catch {
      node.replaceWith(element("code", "", command));
    }
  });
}

function diff(mutant) {
  if (!mutant.before.length) return [element("p", "", prose(mutant.change))];
  const indents = mutant.before.filter((text) => text.trim()).map((text) => text.search(/\S/));
  const margin = new RegExp(`^\\s{0,${Math.min(...indents, 999)}}`);
  const side = (lines, sign, tone) => lines.map((text) => element("pre", tone, `${sign} ${text.replace(margin, "")}`));
  return [...side(mutant.before, "-", "removed"), ...side(mutant.after, "+", "added")];
}

function mutantCard(mutant) {
  const head = element("div", "head",
    badge(mutant.verdict),
    element("strong", "", mutant.mutator),
    mutant.scope && element("code", "scope", mutant.scope),
    element("code", "quiet", `${mutant.line}:${mutant.column} `, link({ mutant: mutant.id }, mutant.id)),
    element("span", "quiet", prose(mutant.status_label)));
  const toEntry = mutant.reason && link({ mutant: mutant.id, section: "entries" }, "See its entry");
  return element("div", `mutant ${mutant.verdict}`, head, diff(mutant),
    mutant.reason && element("p", "", mutant.reason, " ", toEntry),
    mutant.tests.length > 0 && element("p", "quiet", `Reached by ${mutant.tests.join(", ")}`),
    mutant.evidence.map((text) => element("p", "quiet", text)),
    mutant.command && element("p", "quiet", prose(`${mutant.remedy}, or: `), copyButton(mutant.command)));
}

// In the order of the gates and of their findings. A mutant that belongs to none stands alone.
function findingsOf(mutants) {
  const findings = new Map();
  for (const gate of run.gates) {
    for (const [id, message] of gate.findings) findings.set(`${gate.name} ${id}`, { id, message, mutants: [] });
  }
  for (const mutant of mutants) {
    const key = `${mutant.gate.name} ${mutant.finding || mutant.id}`;
    if (!findings.has(key)) findings.set(key, { id: mutant.id, message: "", mutants: [] });
    const finding = findings.get(key);
    if (mutant.id === finding.id) finding.mutants.unshift(mutant);
    else finding.mutants.push(mutant);
  }
  return [...findings.values()].filter((finding) => finding.mutants.length);
}

function findingCard({ id, message, mutants: [first, ...others] }) {
  const place = link({ file: first.file.path }, element("code", "", `${first.file.path}:${first.line}`));
  const more = `${counted(others.length, "more mutant")} with this cause`;
  const card = element("article", "card finding",
    element("p", "", message && element("strong", "", `${message} `), place, " ", element("span", "quiet", first.gate.name)),
    mutantCard(first),
    others.length > 0 && disclosure(`finding ${id}`, more, () => paged(others, mutantCard)));
  card.dataset.gate = first.gate.name;
  return card;
}

// The lines around each mutant, or with `isWhole` all of them.
function sourceView(file, mutants, isWhole) {
  if (file.source === null) return paged(mutants, mutantCard);
  const lines = file.source.replace(/\n$/, "").split("\n");
  const mutated = new Set(mutants.map((mutant) => mutant.line));
  const row = (number) => element("div", mutated.has(number) ? "line hit" : "line",
    element("span", "", number), element("pre", "", lines[number - 1]));
  const rows = (from, to) => Array.from({ length: Math.max(to - from + 1, 0) }, (_, index) => row(from + index));

  function between(above, below) {
    const foldFrom = above ? above + CONTEXT_LINES + 1 : 1;
    const foldTo = below ? below - CONTEXT_LINES - 1 : lines.length;
    const last = below || lines.length;
    if (isWhole || foldTo - foldFrom < 2) return rows(above + 1, last);
    const fold = expander(`⋯ ${foldTo - foldFrom + 1} lines`, () => rows(foldFrom, foldTo), { opensUpwards: below > 0 });
    return [...rows(above + 1, foldFrom - 1), fold, ...rows(foldTo + 1, last)];
  }

  if (!mutants.length) return between(0, 0);
  return paged([...mutants.keys()], (index) => {
    const mutant = mutants[index];
    const tail = index === mutants.length - 1 ? between(mutant.line, 0) : [];
    return [...between(mutants[index - 1]?.line ?? 0, mutant.line), mutantCard(mutant), ...tail];
  });
}

function fileBox({ gate, file, mutants }, choices) {
  const flagged = ["unexcused", "inherited", "debt"].filter((verdict) => file.counts[verdict]);
  const summary = [
    element("span", "", link({ file: file.path }, element("code", "", file.path)), " ", element("span", "quiet", gate.name)),
    element("span", "flags", flagged.flatMap((verdict) => [" ", badge(verdict, `${file.counts[verdict]} ${verdict}`)])),
    bar(file.counts),
  ];
  const isWhole = Boolean(choices.file);
  const content = () => (mutants.length || file.source !== null
    ? sourceView(file, mutants, isWhole)
    : element("p", "quiet more", "No mutant here matches the filters."));
  return disclosure(`file ${gate.name} ${file.path}`, summary, content, isWhole || Boolean(choices.mutant));
}

function showFiles(gates, shown, choices) {
  const files = new Map(gates.flatMap((gate) => gate.files.map((file) => [file, { gate, file, mutants: [] }])));
  for (const mutant of shown) files.get(mutant.file)?.mutants.push(mutant);
  const fits = searchFor(choices.search);
  const isNarrowed = choices.mutant || choices.mutator;
  const listed = [...files.values()].filter(({ file, mutants }) => {
    if (choices.file && !choices.mutant) return file.path === choices.file;
    return mutants.length || (!isNarrowed && fits(file.path));
  });
  listed.sort((a, b) => b.mutants.length - a.mutants.length);
  byId("file-list").replaceChildren(...paged(listed, (item) => fileBox(item, choices)));
}

function showMutants(gates, choices) {
  const { shown, hidden } = matchingMutants(choices);
  const findings = findingsOf(shown);
  const isInItsFile = Boolean(choices.file || choices.mutant);
  byId("findings").hidden = isInItsFile;
  byId("finding-list").replaceChildren(...paged(isInItsFile ? [] : findings, findingCard));
  showFiles(gates, shown, choices);

  const said = [`${counted(findings.length, "finding")}, with ${counted(shown.length, "mutant")}. `];
  if (choices.mutant && !shown.length) {
    said[0] = `This run has no mutant ${choices.mutant}. An id changes with its line, and a partial run holds only what it tested. `;
  }
  if (hidden.length) {
    const everything = { ...NO_FILTERS, search: choices.search, show: VERDICTS.join(",") };
    said.push(`The other filters hide ${counted(hidden.length, "more mutant")}. `, link(everything, "Show all matches"));
  }
  byId("matching").replaceChildren(...said);
}
