// Search. It scans the text for substrings, which needs no word boundaries and so suits any script.
"use strict";

{
  const SHOWN = 40;
  const SNIPPET = 150;
  const { element } = brain;
  const dialog = document.querySelector("#search");
  const input = dialog.querySelector("input");
  const list = dialog.querySelector("[role=listbox]");
  const status = dialog.querySelector("[role=status]");
  let index;
  let selected = 0;
  /** Settles when the list answers the latest query, which may have to wait for the index. */
  let shown;

  /** Lower case with no Latin accents, wide forms or curly quotes. The length stays, so offsets hold for the original. */
  const fold = (text) =>
    text
      .replace(/[\u00c0-\u024f\u1e00-\u1eff\uff01-\uff5e]/g, (letter) => letter.normalize("NFKD")[0])
      .replace(/[“”„«»「」『』]/g, '"')
      .replace(/[‘’]/g, "'")
      .toLowerCase();

  /** A folded name as it is compared: `Load-test (2)` is `load test 2`, but `C#` is not `C`. */
  const bare = (name) => name.replace(/[\s"'*,./:;=?!_`()[\]、。-]+/g, " ").trim();

  async function buildIndex() {
    const [pages, texts] = await Promise.all([brain.load("pages"), brain.load("texts")]);
    return pages.map((page, number) => {
      const { names, tags, text } = texts[number];
      const [title, ...others] = [page.title, ...names].map(fold);
      const called = [title, ...others].map(bare);
      return { page, text, title, called, names: others.join("\n"), tags: tags.map(fold), body: fold(text) };
    });
  }

  /** Words, "exact phrases" and #tags. A page must match them all. */
  function parse(query) {
    const words = [];
    const tags = [];
    const folded = fold(query.normalize());
    for (const [, hash, phrase, word] of folded.matchAll(/(#?)(?:"([^"]+)"?|([^\s",;、。]+))/g)) {
      (hash ? tags : words).push(phrase ?? word);
    }
    return { words, tags, name: bare(folded) };
  }

  function occurrences(text, word, most) {
    let found = 0;
    for (let at = text.indexOf(word); at >= 0 && found < most; at = text.indexOf(word, at + word.length)) found++;
    return found;
  }

  /** A whole tag counts most, then one nested under it, then a part of one or a `#tag` in the text. */
  function tagPoints(entry, tag) {
    if (entry.tags.includes(tag)) return 30;
    if (entry.tags.some((own) => own.startsWith(`${tag}/`))) return 20;
    return entry.tags.some((own) => own.includes(tag)) || entry.body.includes(`#${tag}`) ? 1 : 0;
  }

  function score(entry, { words, tags }) {
    let total = 0;
    for (const tag of tags) {
      const points = tagPoints(entry, tag);
      if (!points) return 0;
      total += points;
    }
    for (const word of words) {
      const points =
        (entry.title.includes(word) ? 10 : 0) +
        (entry.names.includes(word) ? 6 : 0) +
        (entry.tags.some((tag) => tag.includes(word)) ? 4 : 0) +
        Math.sqrt(occurrences(entry.body, word, 16));
      if (!points) return 0;
      total += points;
    }
    return total;
  }

  function marked(text, words) {
    const folded = fold(text);
    const nodes = [];
    let position = 0;
    for (;;) {
      const next = words
        .map((word) => ({ start: folded.indexOf(word, position), length: word.length }))
        .filter(({ start }) => start >= 0)
        .sort((a, b) => a.start - b.start || b.length - a.length)[0];
      if (!next) return [...nodes, text.slice(position)];
      const end = next.start + next.length;
      nodes.push(text.slice(position, next.start), element("mark", {}, text.slice(next.start, end)));
      position = end;
    }
  }

  function snippet({ text, body }, words) {
    const first = words.map((word) => body.indexOf(word)).find((at) => at >= 0) ?? 0;
    const space = text.indexOf(" ", first - 45);
    const start = first < 60 ? 0 : space >= 0 && space < first ? space + 1 : first - 20;
    const end = start + SNIPPET;
    return `${start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
  }

  function option(entry, words, number) {
    const { page } = entry;
    const row = element(
      "a",
      { class: "row", href: brain.top + page.url, tabindex: -1, "data-tone": page.tone },
      element("span", { class: "dot" }),
      element(
        "span",
        { class: "main" },
        element("span", { class: "name" }, ...marked(page.title, words)),
        element("span", { class: "about" }, ...marked(snippet(entry, words), words)),
      ),
      element("span", { class: page.archived ? "end" : "end wide" }, page.status || page.group),
    );
    return element("li", { role: "option", id: `result-${number}` }, row);
  }

  function select(number) {
    const options = [...list.children];
    input.setAttribute("aria-expanded", options.length > 0);
    if (!options.length) return input.removeAttribute("aria-activedescendant");
    selected = (number + options.length) % options.length;
    options.forEach((item, place) => item.setAttribute("aria-selected", place === selected));
    input.setAttribute("aria-activedescendant", options[selected].id);
    options[selected].scrollIntoView({ block: "nearest" });
  }

  async function search() {
    let entries;
    try {
      entries = await (index ??= buildIndex());
    } catch (error) {
      status.textContent = error.message;
      return;
    }
    const query = parse(input.value);
    const asked = query.words.length + query.tags.length > 0;
    const hits = (asked ? entries : [])
      .map((entry) => {
        const place = query.name ? entry.called.indexOf(query.name) : -1;
        return { entry, named: place >= 0, points: score(entry, query) + (place === 0 ? 50 : 0) };
      })
      .filter(({ named, points }) => named || points)
      .sort((a, b) => b.named - a.named || a.entry.page.archived - b.entry.page.archived || b.points - a.points);
    list.replaceChildren(...hits.slice(0, SHOWN).map(({ entry }, number) => option(entry, query.words, number)));
    status.textContent = asked
      ? `${hits.length > SHOWN ? `The best ${SHOWN} of ` : ""}${brain.count(hits.length, "result")}`
      : `Search ${brain.count(entries.length, "page")} for words, "a phrase" or a #tag`;
    select(0);
  }

  function open(query) {
    if (query) input.value = query;
    if (!dialog.open) dialog.showModal();
    input.select();
    shown = search();
  }

  input.addEventListener("input", () => (shown = search()));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") select(selected + 1);
    else if (event.key === "ArrowUp") select(selected - 1);
    else if (event.key === "Enter") shown.then(() => list.children[selected]?.firstChild.click());
    else return;
    event.preventDefault();
  });
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-search]");
    if (button) open(button.dataset.search);
    else if (target === dialog) dialog.close();
  });
  document.addEventListener("keydown", (event) => {
    const shortcut = event.ctrlKey || event.metaKey ? "k" : "/";
    if (event.key !== shortcut || dialog.open) return;
    event.preventDefault();
    open();
  });
}
