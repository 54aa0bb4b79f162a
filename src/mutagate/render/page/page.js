"use strict";
const run = JSON.parse(document.getElementById("data").textContent);
const VERDICTS = ["unexcused", "inherited", "debt", "excused", "uncounted"];
const PAGE = 100;
const CONTEXT = 3;
const byId = (id) => document.getElementById(id);

// Strings become text nodes, so nothing from the run is ever parsed as HTML.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}
const badge = (tone, text = tone) => element("span", `badge ${tone}`, text);
const quiet = (text) => text && element("p", "quiet", text);

// The address after `#` holds all that is chosen, so that each view can be linked to, and Back works.
const address = (choices) => `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`;
const chosen = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const link = (choices, ...children) => Object.assign(element("a", "", ...children), { href: address(choices) });

function button(label, onClick, className) {
  const node = element("button", className, label);
  node.type = "button";
  node.addEventListener("click", () => onClick(node));
  return node;
}

function bar(counts) {
  const present = ["detected", ...[...VERDICTS].reverse()].filter((verdict) => counts[verdict]);
  const node = element("div", "bar", present.map((verdict) => {
    const part = element("span", verdict);
    part.style.flex = counts[verdict];
    return part;
  }));
  node.role = "img";
  node.title = node.ariaLabel = present.map((verdict) => `${counts[verdict]} ${verdict}`).join(", ");
  return node;
}

// A button that gives way to what it stands for, and hands the keyboard's focus on to it.
function expander(label, build, wrap = (node) => node) {
  const whole = wrap(button(label, () => {
    const nodes = build();
    whole.replaceWith(...nodes);
    const target = nodes[0].querySelector("summary") ?? nodes[0];
    if (target.tabIndex < 0) target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }, "more"));
  return whole;
}

function paged(items, build, wrap, from = 0) {
  const nodes = items.slice(from, from + PAGE).flatMap(build);
  const left = items.length - from - PAGE;
  return left > 0 ? [...nodes, expander(`Show more (${left} left)`, () => paged(items, build, wrap, from + PAGE), wrap)] : nodes;
}

function copy(text, node) {
  const done = (label) => { node.textContent = label; };
  const showInstead = () => node.closest(".mutant").append(element("pre", "", text));
  navigator.clipboard ? navigator.clipboard.writeText(text).then(() => done("Copied"), showInstead) : showInstead();
}

function mutantCard(mutant) {
  const margin = Math.min(...mutant.before.filter((text) => text.trim()).map((text) => text.search(/\S/)));
  const side = (lines, sign, tone) => lines.map((text) => element("pre", tone, `${sign} ${text.replace(new RegExp(`^\\s{0,${Math.min(margin, 999)}}`), "")}`));
  return element("div", `mutant ${mutant.verdict}`,
    element("div", "head", badge(mutant.verdict), element("strong", "", mutant.mutator), mutant.scope && element("code", "scope", mutant.scope),
      element("code", "quiet", `${mutant.line}:${mutant.column} `, link({ mutant: mutant.id }, mutant.id)), element("span", "quiet", mutant.status_label)),
    mutant.before.length ? [...side(mutant.before, "-", "removed"), ...side(mutant.after, "+", "added")] : element("pre", "", mutant.change),
    mutant.reason && element("p", "", mutant.reason),
    mutant.tests.length > 0 && quiet(`Reached by ${mutant.tests.join(", ")}`),
    mutant.evidence.map(quiet),
    mutant.command && element("p", "quiet", `${mutant.remedy}, or: `, button("Copy approve command", (node) => copy(mutant.command, node))));
}

// There may be very many detected mutants, so they come as short rows.
const detectedMutant = ([id, line, column, scope, mutator, change, status_label]) =>
  ({ id, line, column, scope, mutator, change, status_label, verdict: "detected", before: [], tests: [], evidence: [] });

function sourceView(file, mutants) {
  if (file.source === null) return paged(mutants, mutantCard);
  const lines = file.source.replace(/\n$/, "").split("\n");
  const hit = new Set(mutants.map((mutant) => mutant.line));
  const row = (number) => element("div", hit.has(number) ? "line hit" : "line", element("span", "", number), element("pre", "", lines[number - 1]));
  const rows = (from, to) => Array.from({ length: Math.max(to - from + 1, 0) }, (_, index) => row(from + index));
  const folded = (from, to) => (to - from < 2 ? rows(from, to) : [expander(`⋯ ${to - from + 1} lines`, () => rows(from, to))]);
  const steps = mutants.map((mutant, index) => ({ mutant, after: mutants[index - 1]?.line ?? 0, last: index === mutants.length - 1 }));
  return paged(steps, ({ mutant, after, last }) => {
    const tailEnd = Math.min(after && after + CONTEXT, mutant.line);
    const leadStart = Math.max(mutant.line - CONTEXT, tailEnd + 1);
    const end = Math.min(mutant.line + CONTEXT, lines.length);
    return [
      ...rows(after + 1, tailEnd), ...folded(tailEnd + 1, leadStart - 1), ...rows(leadStart, mutant.line), mutantCard(mutant),
      ...(last ? [...rows(mutant.line + 1, end), ...folded(end + 1, lines.length)] : []),
    ];
  });
}

function fileView({ gate, file, mutants }, open) {
  const flagged = VERDICTS.slice(0, 3).filter((verdict) => file.counts[verdict]);
  const view = element("details", "", element("summary", "",
    element("span", "", link({ file: file.path }, element("code", "", file.path)), " ", element("span", "quiet", gate.name)),
    element("span", "flags", flagged.flatMap((verdict) => [" ", badge(verdict, `${file.counts[verdict]} ${verdict}`)])),
    bar(file.counts)));
  const fill = () => {
    if (view.children.length > 1) return;
    view.append(mutants.length ? element("div", "", sourceView(file, mutants)) : element("p", "quiet more", "No mutant here matches the filters."));
  };
  view.addEventListener("toggle", fill);
  if (open) { view.open = true; fill(); }
  return view;
}

function entryRow({ gate, entry }) {
  return element("tr", "",
    element("td", "", badge(entry.state), quiet(entry.kind)),
    element("td", "", entry.mutant ? link({ mutant: entry.mutant }, element("code", "", entry.line)) : element("code", "", entry.line), quiet(`${entry.original ?? "…"} → ${entry.replacement || "(removed)"}`),
      quiet([gate.name, entry.file, entry.scope].filter(Boolean).join(" · "))),
    element("td", "", entry.reason, entry.message && element("p", "", element("em", "", entry.message)),
      quiet([entry.approved_by, entry.approved_on, entry.expires && `expires ${entry.expires}`].filter(Boolean).join(", "))));
}

const table = (heads, rows) => element("table", "",
  element("thead", "", element("tr", "", heads.map((head) => element("th", "", head)))), element("tbody", "", rows));

const defaultVerdicts = () => (run.gates.some((gate) => gate.counts.unexcused) ? "unexcused" : "unexcused,debt,excused");
const verdictBoxes = () => [...byId("verdicts").querySelectorAll("input")];

function searchFor(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (...texts) => {
    const all = words.length ? texts.join(" ").toLowerCase() : "";
    return words.every((word) => all.includes(word));
  };
}

// A search, and a link to a mutant or a file, see past the boxes: what is asked for by name is always found.
function matchingMutants(file, choices, fits) {
  const everyMutant = () => [...file.mutants, ...file.detected.map(detectedMutant)].sort((a, b) => a.line - b.line);
  if (choices.mutant) return everyMutant().filter((mutant) => mutant.id === choices.mutant);
  const verdicts = (choices.show ?? defaultVerdicts()).split(",");
  const ofMutator = (mutant) => !choices.mutator || mutant.mutator === choices.mutator;
  if (!choices.search) return file.mutants.filter((mutant) => ofMutator(mutant) && (choices.file || verdicts.includes(mutant.verdict)));
  const isNamed = (mutant) => mutant.id.startsWith(choices.search.trim().toLowerCase());
  const isFound = (mutant) => mutant.verdict !== "detected" && ofMutator(mutant)
    && fits(`${file.path}:${mutant.line}:${mutant.column}`, mutant.scope, mutant.id, mutant.before, mutant.change);
  const mayBeAnId = /^\s*[\da-f]{4,}\s*$/i.test(choices.search);
  return mayBeAnId ? everyMutant().filter((mutant) => isFound(mutant) || isNamed(mutant)) : file.mutants.filter(isFound);
}

function showFiles(gates, choices, fits) {
  const files = gates.flatMap((gate) => gate.files.map((file) => ({ gate, file })))
    .filter(({ file }) => !choices.file || file.path === choices.file)
    .map((item) => ({ ...item, mutants: matchingMutants(item.file, choices, fits) }))
    .filter(({ file, mutants }) => mutants.length || (!choices.mutator && !choices.mutant && fits(file.path)));
  files.sort((a, b) => b.mutants.length - a.mutants.length);
  let room = choices.ranking ? 0 : PAGE;
  byId("files").replaceChildren(...paged(files, (item) => {
    const open = item.mutants.length > 0 && room > 0;
    room -= item.mutants.length;
    return fileView(item, open);
  }));
  const count = files.reduce((sum, item) => sum + item.mutants.length, 0);
  byId("matching").replaceChildren(`${count} mutants match, in ${files.filter((item) => item.mutants.length).length} of ${files.length} files `,
    choices.mutant || choices.file ? link({}, "Show all") : "");
}

function showEntries(gates, fits) {
  const entries = gates.flatMap((gate) => gate.entries.map((entry) => ({ gate, entry }))).filter(({ entry }) => fits(...Object.values(entry)));
  const headingOf = ({ entry }) => (!["used", "unchecked"].includes(entry.state) ? "To look at" : entry.kind === "debt" ? "Debt" : "Equivalent or unreachable");
  const wholeRow = (node) => element("tr", "", Object.assign(element("td", "", node), { colSpan: 3 }));
  const cards = ["To look at", "Equivalent or unreachable", "Debt"].map((heading) => {
    const own = entries.filter((item) => headingOf(item) === heading);
    return own.length > 0 && element("div", "card", element("h3", "", `${heading} (${own.length})`), table(["State", "Mutant", "Reason"], paged(own, entryRow, wholeRow)));
  }).filter(Boolean);
  byId("entries").replaceChildren(...(cards.length ? cards : [quiet("None.")]));
}

function show() {
  const choices = chosen();
  const fits = searchFor(choices.search ?? "");
  const gates = run.gates.filter((gate) => !choices.port || gate.name === choices.port);
  showFiles(gates, choices, fits);
  showEntries(gates, fits);
  const gaps = gates.map(gapCard).filter(Boolean);
  byId("gaps").replaceChildren(...(gaps.length ? gaps : [quiet("Nothing.")]));
}

function followAddress() {
  const choices = chosen();
  for (const name of ["search", "port", "mutator"]) byId(name).value = choices[name] ?? "";
  byId("ranking").checked = Boolean(choices.ranking);
  for (const box of verdictBoxes()) box.checked = (choices.show ?? defaultVerdicts()).split(",").includes(box.value);
  show();
  const section = choices.mutant || choices.file ? "files" : choices.section;
  const target = byId(section)?.closest("section");
  if (target) {
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  }
}

function followFilters(event) {
  const verdicts = verdictBoxes().filter((box) => box.checked).map((box) => box.value).join(",") || "none";
  const next = address({
    search: byId("search").value, port: byId("port").value, mutator: byId("mutator").value,
    show: verdicts !== defaultVerdicts() && verdicts, ranking: byId("ranking").checked && "on",
  });
  const goesOnTyping = event.target === byId("search") && chosen().search;
  history[goesOnTyping ? "replaceState" : "pushState"](null, "", next);
  show();
}

function gapCard(gate) {
  const items = [...gate.remarks, ...gate.notes, ...gate.violations.map((v) => `${v.file}:${v.line}: ${v.message}`), ...gate.left_out];
  const stopped = !["passed", "failed"].includes(gate.status);
  return (stopped || items.length > 0) && element("div", "card", element("h3", "", gate.name, stopped && badge(gate.status)),
    stopped && element("pre", "", gate.reason), element("ul", "", paged(items, (item) => element("li", "", item))));
}

const portCard = (gate) => element("article", "card",
  element("h3", "", gate.name, badge(gate.status)), quiet([gate.tool, gate.tool_version].filter(Boolean).join(" ")),
  gate.reason && element("p", "reason", link({ port: gate.name, section: gate.section }, gate.reason.split("\n")[0])),
  gate.counts.total > 0 && bar(gate.counts), element("p", "", gate.summary.replace(/(\d) /g, "$1\u00a0")), gate.remarks.map(quiet));

const weakeningCard = (weakening) => element("div", "card", element("p", "", badge("debt", weakening.kind), " ", weakening.text),
  weakening.code.map((text) => element("pre", { "-": "removed", "+": "added" }[text[0]], text)));

const matrixCard = (matrix) => element("div", "card", element("h3", "", matrix.title),
  table(["", ...matrix.columns], matrix.rows.map(([name, cells]) => element("tr", "", element("th", "", name), cells.map(([status, text]) => element("td", "", badge(status, text)))))),
  matrix.failures.map((text) => element("pre", "", text.replaceAll("\n", "\n  "))));

function start() {
  document.title = `mutagate: ${run.status}`;
  byId("status").append(badge(run.status));
  byId("about").append([run.started, run.git?.revision?.slice(0, 10), run.git?.dirty && "uncommitted changes"].filter(Boolean).join(" · "));
  byId("ports").append(...run.gates.map(portCard));
  byId("weakening").hidden = !run.weakenings.length;
  byId("weakenings").append(...paged(run.weakenings, weakeningCard));
  const matrices = run.gates.flatMap((gate) => gate.matrices).sort((a, b) => b.has_failed - a.has_failed);
  if (matrices[0]?.has_failed) byId("ports").after(byId("parity"));
  byId("parity").hidden = !matrices.length;
  byId("matrices").append(...matrices.map(matrixCard));
  const mutators = new Set(run.gates.flatMap((gate) => gate.files.flatMap((file) => file.mutants.map((mutant) => mutant.mutator))));
  byId("port").append(...run.gates.map((gate) => new Option(gate.name)));
  byId("mutator").append(...[...mutators].sort().map((name) => new Option(name)));
  for (const verdict of VERDICTS) {
    byId("verdicts").append(element("label", "", Object.assign(element("input"), { type: "checkbox", value: verdict }), badge(verdict)));
  }
  byId("filters").addEventListener("input", followFilters);
  window.addEventListener("popstate", followAddress);
  byId("theme").addEventListener("click", () => {
    const style = document.documentElement.style;
    const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== byId("search")) { event.preventDefault(); byId("search").focus(); }
  });
  followAddress();
}
start();
