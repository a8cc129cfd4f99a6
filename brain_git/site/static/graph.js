// The link graph. Nodes are real links in an SVG, so the keyboard and screen readers reach them.
"use strict";

{
  const HUB = 12;
  const ROOM_FOR_A_NAME = 12000;
  const NARROW = 640;
  const { element, shape } = brain;
  const frame = document.querySelector(".graph");
  const svg = frame.querySelector("svg");
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = `11.5px ${getComputedStyle(svg).fontFamily}`;
  const whole = frame.classList.contains("whole");
  const limit = Number(frame.dataset.limit);
  const hiddenGroups = new Set();
  const camera = { x: 0, y: 0, width: 1, height: 1 };
  let nodes = [];
  let edges = [];

  function neighbours(pages) {
    const near = pages.map((page) => new Set(page.links));
    pages.forEach((page, number) => page.links.forEach((other) => near[other].add(number)));
    return near;
  }

  /** The other pages within two links. */
  function surroundings(near, centre) {
    const found = new Set([...near[centre]].flatMap((number) => [number, ...near[number]]));
    return [...found].filter((number) => number !== centre);
  }

  /** The numbers of the pages to draw: the centre, its neighbours and some of theirs, or else the best linked. */
  function choose(pages, near, centre) {
    const wanted = (number) => !hiddenGroups.has(pages[number].group) && (whole || near[number].size > 0);
    const byLinks = (a, b) => near[b].size - near[a].size;
    if (centre < 0) return [...pages.keys()].filter(wanted).sort(byLinks).slice(0, limit);
    const first = [...near[centre]].filter(wanted).sort(byLinks);
    const chosen = new Set([centre, ...first].slice(0, limit));
    // A neighbour brings all of its own or none, and only while each has room for a name. So a hub brings none.
    const room = (svg.clientWidth * svg.clientHeight) / ROOM_FOR_A_NAME;
    for (const number of first.toReversed()) {
      const more = [...near[number]].filter((other) => wanted(other) && !chosen.has(other));
      if (more.length <= HUB && chosen.size + more.length <= room) more.forEach((other) => chosen.add(other));
    }
    return [...chosen];
  }

  function makeNode(page, links, crowded) {
    const letters = [...page.title];
    const title = letters.length > 30 ? `${letters.slice(0, 28).join("").trimEnd()}…` : page.title;
    const state = page.state ? ` (${page.state})` : "";
    const label = title + state;
    const radius = Math.min(15, 3.5 + Math.sqrt(links) * 2) * (crowded ? 0.6 : 1);
    const link = shape(
      "a",
      { href: brain.top + page.url, "aria-label": page.title + state, "data-tone": page.tone },
      shape("circle", { r: radius }),
    );
    link.classList.toggle("archived", page.archived);
    link.classList.toggle("doubted", page.state === "likely wrong");
    const width = pen.measureText(label).width + 6;
    const text = shape("text", {}, label);
    const name = shape("a", { class: "name", href: brain.top + page.url, tabindex: -1, "aria-hidden": true }, text);
    const node = { link, name, text, radius, width, near: [] };
    for (const event of ["pointerenter", "focus"]) link.addEventListener(event, () => trace(node));
    for (const event of ["pointerleave", "blur"]) link.addEventListener(event, () => trace(null));
    return node;
  }

  function draw(pages, near, centre) {
    if (whole) showBranches([]);
    const chosen = choose(pages, near, centre);
    const crowded = chosen.length > 80;
    const drawn = new Map(chosen.map((n) => [n, makeNode(pages[n], near[n].size, crowded)]));
    nodes = [...drawn.values()];
    edges = [];
    for (const [number, node] of drawn) {
      for (const other of [...near[number]].filter((n) => drawn.has(n))) {
        node.near.push(drawn.get(other));
        if (other > number) edges.push([node, drawn.get(other), shape("line")]);
      }
    }
    if (centre >= 0) {
      drawn.get(centre).link.classList.add("centre");
      for (const [number, node] of drawn) {
        node.close = number === centre || near[centre].has(number);
        for (const part of [node.link, node.name]) part.classList.toggle("far", !node.close);
      }
    }
    svg.classList.toggle("crowded", crowded);
    svg.replaceChildren(...edges.map((edge) => edge[2]), ...nodes.map((n) => n.name), ...nodes.map((n) => n.link));
    brain.layOut(nodes, edges, svg.clientWidth / svg.clientHeight);
    fit();
    const isCramped = svg.clientWidth < NARROW && nodes.some((node) => node.close && !node.isClear);
    if (isCramped) showBranches([centre, ...[...near[centre]].sort((a, b) => a - b)].map((number) => pages[number]));
    if (whole) describe(pages, near, centre, isCramped);
  }

  /** Show a page and its neighbours as a column in place of the drawing. With no pages, the drawing is back. */
  function showBranches(pages) {
    const column = frame.querySelector(".branches");
    const rows = pages.filter((page, place) => !place || !hiddenGroups.has(page.group)).map((page) => {
      const link = element("a", { href: brain.top + page.url, "data-tone": page.tone }, element("span", { class: "dot" }), page.title);
      if (page.state) link.dataset.state = page.state;
      return element("li", {}, link);
    });
    column.replaceChildren(...rows);
    column.hidden = !pages.length;
    for (const part of [svg, frame.querySelector(".zoom")]) part.toggleAttribute("hidden", pages.length > 0);
  }

  /** Say in the status line what is drawn, and what is not. */
  function describe(pages, near, centre, isCramped) {
    const shown = `${brain.count(nodes.length, "page")} and ${brain.count(edges.length, "connection")}`;
    const status = document.querySelector("[data-graph-status]");
    if (centre >= 0) {
      const back = element("a", { href: "graph.html" }, "Show the whole brain");
      const around = surroundings(near, centre);
      const counts = `${brain.count(near[centre].size, "neighbour")}, and ${brain.count(around.length, "page")} within two links`;
      const part = !isCramped && nodes.length <= around.length ? `, with ${(nodes.length - 1).toLocaleString("en")} drawn` : "";
      status.replaceChildren(`“${pages[centre].title}” has ${counts}${part}. `, back);
    } else if (nodes.length === limit && pages.length > limit) {
      status.textContent = `${shown}: the best linked of ${pages.length.toLocaleString("en")}. Open any page to see its own surroundings.`;
    } else {
      status.textContent = `${shown}. Drag to move, scroll or pinch to zoom.`;
    }
  }

  /** Light up a node, its neighbours and the lines between them. `null` lights up all again. */
  function trace(node) {
    svg.classList.toggle("tracing", Boolean(node));
    const lit = node ? [node, ...node.near] : nodes;
    for (const other of nodes) other.link.classList.toggle("lit", lit.includes(other));
    placeLabels(lit);
    for (const [a, b, line] of edges) line.classList.toggle("lit", a === node || b === node);
  }

  /** Move and zoom so that every node is in sight. */
  function fit() {
    const margin = { x: Math.min(70, svg.clientWidth / 6), y: 36 };
    for (const [axis, scale, room] of [["x", "width", svg.clientWidth], ["y", "height", svg.clientHeight]]) {
      const low = Math.min(...nodes.map((node) => node[axis]));
      const high = Math.max(...nodes.map((node) => node[axis]));
      camera[scale] = Math.min(3, (room - 2 * margin[axis]) / (high - low || 1));
      camera[axis] = room / 2 - ((low + high) / 2) * camera[scale];
    }
    paint();
  }

  /** Put nodes and lines where the camera has them. Zooming leaves their size, so more labels find room. */
  function paint() {
    for (const node of nodes) {
      node.left = node.x * camera.width + camera.x;
      node.top = node.y * camera.height + camera.y;
      node.link.setAttribute("transform", `translate(${node.left} ${node.top})`);
    }
    for (const [a, b, line] of edges) brain.fill(line, { x1: a.left, y1: a.top, x2: b.left, y2: b.top });
    placeLabels(nodes);
  }

  /** Name these nodes, each below, above, right or left of its dot. Only the first few, and a centre's neighbours, may cover other dots. */
  function placeLabels(wanted) {
    const { clientWidth, clientHeight } = svg;
    const overlap = (a, b) => Math.abs(a.x - b.x) < a.wide + b.wide && Math.abs(a.y - b.y) < a.high + b.high;
    const inside = ({ x, y, wide, high }) => x > wide && x < clientWidth - wide && y > high && y < clientHeight - high;
    const dots = wanted.map((node) => ({ x: node.left, y: node.top, wide: node.radius, high: node.radius }));
    const labels = [];
    const clearOf = (boxes) => (place) => !boxes.some((box) => overlap(box, place));
    for (const node of nodes) node.text.classList.remove("shown");
    wanted.forEach((node, rank) => {
      const [wide, down] = [node.width / 2, node.radius + 9];
      const across = node.radius + wide + 1;
      const isInSight = node.left >= 0 && node.left <= clientWidth;
      const inward = isInSight ? Math.max(wide + 2 - node.left, Math.min(0, clientWidth - wide - 2 - node.left)) : 0;
      const places = [[inward, down], [inward, -down], [across, 0], [-across, 0]].map(([dx, dy]) => (
        { x: node.left + dx, y: node.top + dy, wide, high: 7.5 }
      )).filter(inside).filter(clearOf(labels));
      node.isClear = places.some(clearOf(dots));
      const place = places.find(clearOf(dots)) ?? ((node.close || rank <= wanted.length / 25) && places[0]);
      if (!place) return;
      labels.push(place);
      brain.fill(node.text, { class: "shown", x: place.x, y: place.y + 4 });
    });
  }

  function move(dx, dy) {
    camera.x += dx;
    camera.y += dy;
    paint();
  }

  function zoom(factor, x = svg.clientWidth / 2, y = svg.clientHeight / 2) {
    camera.width *= factor;
    camera.height *= factor;
    move((camera.x - x) * (factor - 1), (camera.y - y) * (factor - 1));
  }

  /** One pointer drags. With a second, the graph is stretched about the one that rests. */
  function followPointers() {
    const pointers = new Map();
    const placeOf = ({ clientX, clientY }) => {
      const { left, top } = svg.getBoundingClientRect();
      return { x: clientX - left, y: clientY - top };
    };
    svg.addEventListener("pointerdown", (event) => {
      if (event.pointerType !== "mouse" || !event.target.closest("a")) pointers.set(event.pointerId, placeOf(event));
    });
    addEventListener("pointermove", (event) => {
      const [from, to] = [pointers.get(event.pointerId), placeOf(event)];
      if (!from) return;
      const other = [...pointers.values()].find((place) => place !== from);
      pointers.set(event.pointerId, to);
      const span = ({ x, y }) => Math.hypot(x - other.x, y - other.y) || 1;
      if (other) zoom(span(to) / span(from), other.x, other.y);
      else move(to.x - from.x, to.y - from.y);
    });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => pointers.delete(event.pointerId));
  }

  /** Let keys, buttons, the wheel and pointers move the graph, and the chips hide a group. */
  function steer(redraw) {
    const actions = {
      "+": () => zoom(1.3),
      "=": () => zoom(1.3),
      "-": () => zoom(1 / 1.3),
      0: fit,
      ArrowLeft: () => move(60, 0),
      ArrowRight: () => move(-60, 0),
      ArrowUp: () => move(0, 60),
      ArrowDown: () => move(0, -60),
    };
    svg.addEventListener("keydown", (event) => {
      if (!(event.key in actions) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key]();
    });
    for (const button of frame.querySelectorAll("[data-key]")) {
      button.addEventListener("click", actions[button.dataset.key]);
    }
    svg.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = svg.getBoundingClientRect();
      zoom(Math.exp(-event.deltaY / 500), event.clientX - left, event.clientY - top);
    }, { passive: false });
    followPointers();
    for (const button of document.querySelectorAll("[data-group]")) {
      button.addEventListener("click", () => {
        const shown = hiddenGroups.delete(button.dataset.group);
        if (!shown) hiddenGroups.add(button.dataset.group);
        button.setAttribute("aria-pressed", shown);
        redraw();
      });
    }
  }

  brain.load("pages").then((pages) => {
    const near = neighbours(pages);
    const asked = new URLSearchParams(location.search).get("page");
    const centre = pages.findIndex((page) => page.url === asked);
    const redraw = () => draw(pages, near, centre);
    redraw();
    let width = innerWidth;
    addEventListener("resize", () => {
      if (centre >= 0 && innerWidth !== width) redraw();
      else if (svg.clientWidth) fit();
      width = innerWidth;
    });
    if (whole) steer(redraw);
    if (centre < 0) return;
    const groups = new Set(surroundings(near, centre).map((number) => pages[number].group));
    for (const chip of document.querySelectorAll("[data-group]")) chip.hidden = !groups.has(chip.dataset.group);
  });
}
