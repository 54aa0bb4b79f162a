// The filters, the address and the theme.

const verdictBoxes = () => [...byId("verdicts").querySelectorAll("input")];

// A file and a mutant have no control of their own, so each gets a link that takes it off again.
function showChips(choices) {
  const chips = ["file", "mutant"].filter((name) => choices[name])
    .map((name) => link({ [name]: "" }, `${name}: ${choices[name]} ✕`));
  const isFiltered = [...Object.keys(NO_FILTERS), "mutant"].some((name) => choices[name]);
  byId("chips").replaceChildren(...chips, isFiltered ? link(NO_FILTERS, "Clear the filters") : "");
}

function show(choices) {
  const gates = run.gates.filter((gate) => choices.mutant || !choices.port || gate.name === choices.port);
  showChips(choices);
  showMutants(gates, choices);
  showEntries(gates, choices);
  showGaps(gates);
}

function followAddress() {
  const choices = chosen();
  for (const name of ["search", "port", "mutator"]) byId(name).value = choices[name] ?? "";
  for (const box of verdictBoxes()) box.checked = shownVerdicts(choices).includes(box.value);
  show(choices);
  if (history.state) return restoreView(history.state);
  const section = byId(choices.section || (choices.mutant || choices.file ? "results" : ""));
  if (!section) return;
  const target = [...section.querySelectorAll("[data-gate]")].find((node) => node.dataset.gate === choices.gate) ?? section;
  moveFocusTo(target);
  target.scrollIntoView();
}

function followFilters(event) {
  const verdicts = verdictBoxes().filter((box) => box.checked).map((box) => box.value).join(",") || "none";
  const next = address({
    search: byId("search").value,
    port: byId("port").value,
    mutator: byId("mutator").value,
    file: chosen().file,
    show: verdicts !== defaultVerdicts() && verdicts,
  });
  if (event.target === byId("search") && chosen().search) {
    history.replaceState(null, "", next); // one step of Back for a whole search, not for each letter
  } else {
    rememberView();
    history.pushState(null, "", next);
  }
  show(chosen());
  const isScrolledPast = byId("results").getBoundingClientRect().top < byId("filters").offsetHeight;
  if (isScrolledPast) byId("results").scrollIntoView();
}

function setUpFilters() {
  const mutators = new Set(allMutants().map((mutant) => mutant.mutator));
  byId("port").append(...run.gates.map((gate) => new Option(gate.name)));
  byId("mutator").append(...[...mutators].sort().map((name) => new Option(name)));
  for (const verdict of VERDICTS) {
    const box = Object.assign(element("input"), { type: "checkbox", value: verdict });
    byId("verdicts").append(element("label", "", box, badge(verdict)));
  }
  byId("filters").addEventListener("input", followFilters);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
}

// A page that a CI system serves in a sandbox has no storage.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function setUpTheme() {
  const style = document.documentElement.style;
  style.colorScheme = withStorage((storage) => storage.getItem("mutagate-theme")) ?? "";
  byId("theme").addEventListener("click", () => {
    const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
    withStorage((storage) => storage.setItem("mutagate-theme", style.colorScheme));
  });
}

history.scrollRestoration = "manual";
window.addEventListener("popstate", followAddress);
setUpTheme();
showOverview();
setUpFilters();
followAddress();
