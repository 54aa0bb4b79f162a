// Building elements. Strings become text nodes, so nothing from the run is ever parsed as HTML.

const run = JSON.parse(document.getElementById("data").textContent);
const VERDICTS = ["unexcused", "inherited", "debt", "excused", "uncounted", "detected"];
const PAGE_SIZE = 100;

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

// The messages mark code with backticks, as they do in a terminal.
function prose(text) {
  return (text ?? "").split(/`([^`]+)`/).map((piece, index) => (index % 2 ? element("code", "", piece) : piece));
}

const badge = (tone, text = tone) => element("span", `badge ${tone}`, text);
const quiet = (text) => text && element("p", "quiet", prose(text));
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function button(label, onClick, className) {
  const node = element("button", className, label);
  node.type = "button";
  node.addEventListener("click", () => onClick(node));
  return node;
}

function table(heads, rows) {
  const head = element("tr", "", heads.map((text) => element("th", "", text)));
  return element("table", "", element("thead", "", head), element("tbody", "", rows));
}

function bar(counts) {
  const present = [...VERDICTS].reverse().filter((verdict) => counts[verdict]);
  const node = element("div", "bar");
  for (const verdict of present) {
    node.appendChild(element("span", verdict)).style.flex = counts[verdict];
  }
  node.role = "img";
  node.title = node.ariaLabel = present.map((verdict) => `${counts[verdict]} ${verdict}`).join(", ");
  return node;
}

function moveFocusTo(node) {
  if (node.tabIndex < 0) node.tabIndex = -1;
  node.focus({ preventScroll: true });
}

// A button that gives way to what it stands for. With `opensUpwards`, what follows it stays in its place on the screen.
function expander(label, build, { wrap = (node) => node, opensUpwards = false } = {}) {
  const whole = wrap(button(label, expand, "more"));
  function expand() {
    const nodes = build();
    const following = opensUpwards && whole.nextElementSibling;
    const top = following && following.getBoundingClientRect().top;
    whole.replaceWith(...nodes);
    if (following) window.scrollBy(0, following.getBoundingClientRect().top - top);
    moveFocusTo(following ? nodes.at(-1) : nodes[0].querySelector("summary") ?? nodes[0]);
  }
  return whole;
}

function paged(items, build, wrap, from = 0) {
  const nodes = items.slice(from, from + PAGE_SIZE).flatMap(build);
  const left = items.length - from - PAGE_SIZE;
  if (left <= 0) return nodes;
  return [...nodes, expander(`Show more (${left} left)`, () => paged(items, build, wrap, from + PAGE_SIZE), { wrap })];
}

// A box that builds its content when it is first opened. Back opens it again by its key.
function disclosure(key, summary, build, isOpenAtFirst = false) {
  const box = element("details", "", element("summary", "", summary));
  box.dataset.key = key;
  const fill = () => box.children.length === 1 && box.append(element("div", "", build()));
  box.addEventListener("toggle", fill);
  box.open = history.state?.open?.includes(key) ?? isOpenAtFirst;
  if (box.open) fill();
  return box;
}
