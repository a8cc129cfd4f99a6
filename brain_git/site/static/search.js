// Search. It scans the text for substrings, which needs no word boundaries and so suits any script.
"use strict";

{
  const SHOWN = 40;
  const SNIPPET = 150;
  const { element } = brain;
  const { fold, escaped, Reader } = brain.query;
  const dialog = document.querySelector("#search");
  const input = dialog.querySelector("input");
  const list = dialog.querySelector("[role=listbox]");
  const status = dialog.querySelector("[role=status]");
  let index;
  let selected = 0;
  /** Settles when the list answers the latest query, which may have to wait for the index. */
  let shown;

  /** A folded name as it is compared: `Load-test (2)` is `load test 2`, but `C#` is not `C`. */
  const bare = (name) => name.replace(/[\s"'*,./:;=?!_`()[\]、。-]+/g, " ").trim();

  /** Matches the paths that an anchor of `covers` stands for. */
  function covered(anchor) {
    const wildcards = { "**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
    const parts = fold(anchor).replace(/^show:|::.*/g, "").split(/(\*\*\/|\*\*|\*|\?)/);
    return new RegExp(`^${parts.map((part, place) => (place % 2 ? wildcards[part] : escaped(part))).join("")}($|[/:])`);
  }

  /** Load every page's text, and fold it once for all later queries. */
  async function buildIndex() {
    const [pages, texts, words] = await Promise.all(["pages", "texts", "words"].map(brain.load));
    const entries = pages.map((page, number) => {
      const { names, tags, text, covers, overturned } = texts[number];
      const [title, ...others] = [page.title, ...names].map(fold);
      const claims = overturned.map(([claim, why]) => (claim ? `No longer true: “${claim}” ${why}` : `Overturned: ${why}`));
      // What a result may quote: the text, then the covered code, then each claim that was given up.
      const passages = [text, ...(covers.length ? [`Covers ${covers.join(", ")}`] : []), ...claims];
      return {
        page,
        title,
        called: [title, ...others].map(bare),
        names: others.join("\n"),
        tags: tags.map(fold),
        covers: covers.map(covered),
        passages,
        body: fold(text),
        beside: fold([...covers, ...overturned.flat()].join("\n")),
      };
    });
    return { entries, reader: new Reader(words, (term) => entries.some((entry) => termPoints(entry, term))) };
  }

  const has = (text, { pattern }) => text.search(pattern) >= 0;
  const coversPath = (entry, { text }) => /[/.]/.test(text) && entry.covers.some((anchor) => anchor.test(text));

  /** How often a term is in a text, counted up to `most`. */
  function occurrences(text, { pattern }, most) {
    let found = 0;
    while (found < most && pattern.test(text)) found++;
    pattern.lastIndex = 0;
    return found;
  }

  /** A whole tag counts most, then one nested under it, then a part of one or a `#tag` in the text. */
  function tagPoints(entry, tag) {
    if (entry.tags.includes(tag)) return 30;
    if (entry.tags.some((own) => own.startsWith(`${tag}/`))) return 20;
    return entry.tags.some((own) => own.includes(tag)) || entry.body.includes(`#${tag}`) ? 1 : 0;
  }

  /** How well a page matches one term: by its title most, by its text least, and 0 if not at all. */
  function termPoints(entry, term) {
    return (
      (has(entry.title, term) ? 10 : 0) +
      (has(entry.names, term) ? 6 : 0) +
      (coversPath(entry, term) ? 6 : 0) +
      (entry.tags.some((tag) => has(tag, term)) ? 4 : 0) +
      (has(entry.beside, term) ? 1 : 0) +
      Math.sqrt(occurrences(entry.body, term, 16))
    );
  }

  /** The pages that match, the best first: one of that name, then by how much of the query they have. Rare words count more. */
  function rank(entries, { terms, tags }, name) {
    const table = terms.map((term) => entries.map((entry) => termPoints(entry, term)));
    const weights = table.map((column) => Math.log(1 + entries.length / (column.filter(Boolean).length || 1)));
    const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
    const hits = [];
    entries.forEach((entry, number) => {
      const points = table.map((column) => column[number]);
      const forTags = tags.map((tag) => tagPoints(entry, tag));
      const share = sum(weights.filter((_, place) => points[place]));
      const lacksOne = forTags.includes(0) || terms.some((term, place) => term.isRequired && !points[place]);
      const matches = !lacksOne && (terms.length ? share > 0 : tags.length > 0);
      const place = name ? entry.called.indexOf(name) : -1;
      const named = place >= 0;
      const forTitle = place === 0 ? 50 : 0;
      if (matches || named) hits.push({ entry, named, share, points: sum([...points, ...forTags, forTitle]) });
    });
    hits.sort((a, b) => b.named - a.named || b.share - a.share || a.entry.page.archived - b.entry.page.archived || b.points - a.points);
    return hits.map(({ entry }) => entry);
  }

  /** A text as nodes, with a `<mark>` around each match. */
  function marked(text, terms) {
    if (!terms.length) return [text];
    const nodes = [];
    let position = 0;
    const any = new RegExp(terms.map(({ pattern }) => pattern.source).join("|"), "g");
    for (const match of fold(text).matchAll(any)) {
      const end = match.index + match[0].length;
      nodes.push(text.slice(position, match.index), element("mark", {}, text.slice(match.index, end)));
      position = end;
    }
    return [...nodes, text.slice(position)];
  }

  /** Where to start quoting a text, so that a few whole words lead up to the match at this offset. */
  function startBefore(text, match) {
    if (match < 60) return 0;
    const space = text.indexOf(" ", match - 45);
    return space >= 0 && space < match ? space + 1 : match - 20;
  }

  /** Part of the passage that has most of the terms. An overturned claim keeps its opening, which says that it is one. */
  function snippet(entry, terms) {
    const tally = (passage) => terms.filter((term) => has(fold(passage), term)).length;
    const byPath = terms.some((term) => coversPath(entry, term));
    let text = entry.passages[byPath ? 1 : 0];
    for (const passage of entry.passages) {
      if (tally(passage) > tally(text)) text = passage;
    }
    const folded = text === entry.passages[0] ? entry.body : "";
    const first = terms.map(({ pattern }) => folded.search(pattern)).find((at) => at >= 0) ?? 0;
    const start = startBefore(text, first);
    const end = start + SNIPPET;
    return `${start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
  }

  /** One row of the results. */
  function option(entry, terms, number) {
    const { page } = entry;
    const row = element(
      "a",
      { class: "row", href: brain.top + page.url, tabindex: -1, "data-tone": page.tone },
      element("span", { class: "dot" }),
      element(
        "span",
        { class: "main" },
        element("span", { class: "name" }, ...marked(page.title, terms)),
        element("span", { class: "about" }, ...marked(snippet(entry, terms), terms)),
      ),
      page.state
        ? element("span", { class: "pill", "data-tone": "warn" }, page.state)
        : element("span", { class: "end wide" }, page.status || page.group),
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

  /** Keep the query with this step of the browser's history, so that Back finds it. */
  const remember = (query) => history.replaceState({ query }, "");

  /** The line under the field: how many results there are, or what can be typed. */
  function describe(found, pages) {
    if (!input.value.trim()) return `Search ${brain.count(pages, "page")} for words, "a phrase" or a #tag`;
    const results = brain.count(found, "result");
    return found > SHOWN ? `The best ${SHOWN} of ${results}` : results;
  }

  async function search() {
    let entries, reader;
    try {
      ({ entries, reader } = await (index ??= buildIndex()));
    } catch (error) {
      status.textContent = error.message;
      return;
    }
    const query = reader.parse(input.value);
    const hits = rank(entries, query, bare(fold(input.value.normalize())));
    list.replaceChildren(...hits.slice(0, SHOWN).map((entry, number) => option(entry, query.terms, number)));
    status.textContent = describe(hits.length, entries.length);
    select(0);
  }

  function open(query) {
    if (query) input.value = query;
    if (!dialog.open) dialog.showModal();
    input.select();
    shown = search();
  }

  list.addEventListener("click", () => remember(input.value));
  dialog.addEventListener("close", () => remember(""));
  addEventListener("pageshow", () => history.state?.query && open(history.state.query));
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
