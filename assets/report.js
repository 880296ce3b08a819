// The HTML report's script: builds deferred parts, and says who wrote the token under the pointer or the cursor.
const inspector = document.querySelector("#inspector");
const LONGEST_LINE = 240;
/** More tokens than two rows hold. */
const TWO_ROWS = 600;
let current;
/** The token from which the reader went to a line. */
let departure;

function build(details) {
  for (const part of details.querySelectorAll(':scope > script[type="text/html"]')) part.outerHTML = part.text;
}

function lineOf(source, number) {
  if (source) build(source);
  return source?.querySelector(`[data-number="${number}"]`);
}

const promptOf = (token) => token.closest(".prompt");

function sourceLine(token) {
  const sources = (token.closest(".model") ?? document).querySelectorAll("[data-source]");
  const source = [...sources].find((each) => each.dataset.source === promptOf(token).dataset.template);
  return lineOf(source, token.dataset.line);
}

const shownTokens = (prompt) => [...prompt.querySelectorAll(".token:not([hidden])")];

/** The page of `dev` follows these. */
const announce = (name, token) => document.dispatchEvent(new CustomEvent(name, { detail: token }));

function paragraph(text, className = "") {
  return Object.assign(document.createElement("p"), { textContent: text, className });
}

function inspect(token) {
  current?.classList.remove("current");
  current = token;
  inspector.replaceChildren();
  announce("token-inspected", token);
  if (!token) return;
  token.classList.add("current");
  const { id, line, field } = token.dataset;
  const kind = token.classList.contains("control") ? "control token" : "token";
  const position = [...promptOf(token).querySelectorAll(".token")].indexOf(token);
  const source = token.classList.contains("forged") ? "typed in" : "from";
  const author = field
    ? `${source} ${field}, printed by line ${line}`
    : line
      ? `written by line ${line}`
      : "as recorded";
  inspector.append(paragraph(id ? `${kind} ${position} · id ${id} · ${author}` : author));
  const code = sourceLine(token)?.querySelector("code").textContent.trim();
  if (code) inspector.append(paragraph(code.slice(0, LONGEST_LINE), "code"));
  place(token.getBoundingClientRect());
}

function place({ left, top, bottom }) {
  inspector.style.left = "0";
  const { width, height } = inspector.getBoundingClientRect();
  inspector.style.left = `${scrollX + Math.max(0, Math.min(left, innerWidth - width - 24))}px`;
  inspector.style.top = `${scrollY + (bottom + height + 8 < innerHeight ? bottom + 8 : top - height - 8)}px`;
}

function reveal(element) {
  for (let details = element; details; details = details.parentElement?.closest("details")) details.open = true;
}

function goTo(line) {
  if (!line) return;
  reveal(line.closest("details"));
  line.tabIndex = -1;
  line.focus({ preventScroll: true });
  line.scrollIntoView({ block: "center" });
}

function goToLine(token) {
  departure = token;
  goTo(sourceLine(token));
  announce("token-chosen", token);
}

function moveCursor(token) {
  token?.scrollIntoView({ block: "nearest" });
  inspect(token);
}

/** The token on the nearest other row among `candidates`, straight above or below if there is one. */
function onNextRow(token, candidates) {
  const boxOf = (each) => each.getClientRects()[0];
  const { top, left, height } = boxOf(token);
  const first = candidates.find((each) => Math.abs(boxOf(each).top - top) > height / 2);
  const row = first ? candidates.filter((each) => Math.abs(boxOf(each).top - boxOf(first).top) < height / 2) : [token];
  return row.toSorted((a, b) => Math.abs(boxOf(a).left - left) - Math.abs(boxOf(b).left - left))[0];
}

function unfold(button) {
  const [prompt, first] = [button.parentElement, button.nextElementSibling];
  for (let token = first; token?.hidden; token = token.nextElementSibling) token.hidden = false;
  button.remove();
  inspect(first);
  prompt.focus({ preventScroll: true });
}

async function copy(button) {
  const details = button.nextElementSibling;
  build(details);
  await navigator.clipboard.writeText(details.querySelector(".text").textContent);
  button.textContent = "Copied";
  button.addEventListener("blur", () => (button.textContent = "Copy JSON"), { once: true });
}

document.addEventListener("toggle", ({ target }) => build(target), true);
document.addEventListener("mousemove", ({ target }) => {
  const token = target.closest?.(".prompt .token") ?? undefined;
  if (token !== current) inspect(token);
});
// In `dev`, typing draws the tokens anew.
document.addEventListener("input", () => current && inspect(undefined));
document.addEventListener("focusin", ({ target }) => {
  if (!target.matches(".prompt")) inspect(undefined);
  else if (target.matches(":focus-visible")) {
    if (!target.contains(current ?? null)) inspect(target.querySelector(".changed") ?? shownTokens(target)[0]);
    // The browser first scrolls to the prompt as a whole, which may be taller than the screen.
    requestAnimationFrame(() => moveCursor(current));
  }
});
document.addEventListener("dblclick", ({ target }) => {
  if (target.closest(".prompt .token")) goToLine(current);
});
document.addEventListener("click", ({ target }) => {
  if (target.matches('a[href^="#"]')) reveal(document.querySelector(target.hash));
  if (target.matches(".unfold")) unfold(target);
  if (target.matches(".copy")) void copy(target);
  if (target.matches("[data-source] .link")) goTo(lineOf(target.closest("[data-source]"), target.dataset.line));
});
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key === "Escape") {
    const origin = target.matches(".line") ? departure : undefined;
    inspect(origin);
    if (origin) promptOf(origin).focus();
  }
  const tokens = target.matches(".prompt") ? shownTokens(target) : [];
  if (tokens.length === 0) return;
  const index = Math.max(0, tokens.indexOf(current));
  const token = tokens[index];
  const move = {
    Enter: () => goToLine(token),
    ArrowRight: () => moveCursor(tokens[index + 1] ?? token),
    ArrowLeft: () => moveCursor(tokens[index - 1] ?? token),
    ArrowDown: () => moveCursor(onNextRow(token, tokens.slice(index, index + TWO_ROWS))),
    ArrowUp: () => moveCursor(onNextRow(token, tokens.slice(0, index).slice(-TWO_ROWS).toReversed())),
    Home: () => moveCursor(tokens[0]),
    End: () => moveCursor(tokens.at(-1)),
  }[key];
  if (!move) return;
  event.preventDefault();
  move();
});
reveal(document.getElementById(location.hash.slice(1)));
