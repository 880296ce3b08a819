// The HTML report's script: builds deferred parts, and says who wrote the token under the pointer or the cursor.
const inspector = document.querySelector("#inspector");
const LONGEST_LINE = 240;
let current;

function build(details) {
  for (const part of details.querySelectorAll(':scope > script[type="text/html"]')) part.outerHTML = part.text;
}

function sourceLine(token) {
  const sources = (token.closest(".model") ?? document).querySelectorAll("[data-source]");
  const source = [...sources].find((each) => each.dataset.source === token.parentElement.dataset.template);
  if (source) build(source);
  return source?.querySelector(`[data-number="${token.dataset.line}"]`);
}

function paragraph(text, className = "") {
  return Object.assign(document.createElement("p"), { textContent: text, className });
}

function inspect(token) {
  current?.classList.remove("current");
  current = token;
  inspector.replaceChildren();
  if (!token) return;
  token.classList.add("current");
  const { id, line, field } = token.dataset;
  const kind = token.classList.contains("control") ? "control token" : "token";
  const position = [...token.parentElement.children].indexOf(token);
  const author = field ? `from ${field}, printed by line ${line}` : `written by line ${line}`;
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

function goToLine(token) {
  const line = sourceLine(token);
  if (!line) return;
  reveal(line.closest("details"));
  line.tabIndex = -1;
  line.focus({ preventScroll: true });
  line.scrollIntoView({ block: "center" });
}

document.addEventListener("toggle", ({ target }) => build(target), true);
document.addEventListener("mousemove", ({ target }) => {
  const token = target.closest?.(".prompt > .token") ?? undefined;
  if (token !== current) inspect(token);
});
document.addEventListener("focusin", ({ target }) => {
  if (!target.matches(".prompt")) inspect(undefined);
  else if (!target.contains(current ?? null)) inspect(target.querySelector(".changed") ?? target.firstElementChild);
});
document.addEventListener("dblclick", ({ target }) => {
  if (target.closest(".prompt > .token")) goToLine(current);
});
document.addEventListener("click", ({ target }) => {
  if (target.matches('a[href^="#"]')) reveal(document.querySelector(target.hash));
});
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key === "Escape") inspect(undefined);
  if (!target.matches(".prompt") || !target.firstElementChild) return;
  const token = target.contains(current ?? null) ? current : target.firstElementChild;
  if (key === "Enter") goToLine(token);
  const next = {
    ArrowRight: token.nextElementSibling ?? token,
    ArrowLeft: token.previousElementSibling ?? token,
    Home: target.firstElementChild,
    End: target.lastElementChild,
  }[key];
  if (!next) return;
  event.preventDefault();
  next.scrollIntoView({ block: "nearest" });
  inspect(next);
});
reveal(document.getElementById(location.hash.slice(1)));
