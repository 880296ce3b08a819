import { markup, type Content, type Markup } from "./markup.ts";

/** A message, with its quotations and commands set as code so that their spaces can be counted. */
export function sentence(text: string): Content {
  return text.split(/("(?:[^"\\]|\\.)*"|`[^`]+`)/).map((part, index) => {
    return index % 2 === 0 ? part : markup`<code>${part.startsWith("`") ? part.slice(1, -1) : part}</code>`;
  });
}

export function badge(kind: string, label: string): Markup {
  return markup`<span class="badge ${kind}">${label}</span>`;
}

export function fold(summary: Content, body: Content, open = false): Markup {
  return markup`<details${open && markup` open`}><summary>${summary}</summary>${body}</details>`;
}

export function section(title: string, body: readonly Content[]): Content {
  return body.length > 0 && markup`<section><h2>${title}</h2>${body}</section>`;
}

export function bullets(items: readonly Content[]): Content {
  return items.length > 0 && markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}

/** The first cell of each row is its heading. */
export function table(name: string, header: readonly Content[], rows: readonly (readonly Content[])[]): Markup {
  // A narrow screen shows each row as a list, with these beside the cells.
  const labels = header.slice(1).map((cell) => (typeof cell === "string" ? cell : ""));
  const body = rows.map(
    ([first, ...cells]) =>
      markup`<tr><th scope="row">${first}</th>${cells.map((cell, index) => markup`<td data-label="${labels[index]}">${cell}</td>`)}</tr>`,
  );
  const head = markup`<thead><tr>${header.map((cell) => markup`<th scope="col">${cell}</th>`)}</tr></thead>`;
  return markup`<div class="table" tabindex="0" role="group" aria-label="${name}"><table>${head}<tbody>${body}</tbody></table></div>`;
}

export function sideBySide(...sides: readonly (readonly [title: string, body: Content])[]): Markup {
  return markup`<div class="sides">${sides.map(([title, body]) => markup`<div><p class="label">${title}</p>${body}</div>`)}</div>`;
}
