// The link graph. Nodes are real links in an SVG, so the keyboard and screen readers reach them.
"use strict";

{
  const { element, shape } = brain;
  const frame = document.querySelector(".graph");
  const svg = frame.querySelector("svg");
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

  /** The numbers of the pages to draw: those around the centre, or else the best linked. */
  function choose(pages, near, centre) {
    const wanted = (number) => !hiddenGroups.has(pages[number].group) && (whole || near[number].size > 0);
    const byLinks = (a, b) => near[b].size - near[a].size;
    if (centre < 0) return [...pages.keys()].filter(wanted).sort(byLinks).slice(0, limit);
    const first = [...near[centre]].filter(wanted).sort(byLinks);
    const second = first.flatMap((number) => [...near[number]]).filter(wanted);
    return [...new Set([centre, ...first, ...second])].slice(0, limit);
  }

  function makeNode(page, links, crowded) {
    const letters = [...page.title];
    const label = letters.length > 30 ? `${letters.slice(0, 28).join("").trimEnd()}…` : page.title;
    const radius = Math.min(15, 3.5 + Math.sqrt(links) * 2) * (crowded ? 0.6 : 1);
    const link = shape(
      "a",
      { href: brain.top + page.url, "aria-label": page.title, "data-tone": page.tone },
      shape("circle", { r: radius }),
    );
    link.classList.toggle("archived", page.archived);
    const width = [...label].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 11.5 : 6.1), 6);
    const node = { link, text: shape("text", { "aria-hidden": true }, label), radius, width, near: [] };
    for (const name of ["pointerenter", "focus"]) link.addEventListener(name, () => trace(node));
    for (const name of ["pointerleave", "blur"]) link.addEventListener(name, () => trace(null));
    return node;
  }

  function draw(pages, near, centre) {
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
    drawn.get(centre)?.link.classList.add("centre");
    svg.classList.toggle("crowded", crowded);
    svg.replaceChildren(...edges.map((edge) => edge[2]), ...nodes.map((n) => n.link), ...nodes.map((n) => n.text));
    brain.layOut(nodes, edges, svg.clientWidth / svg.clientHeight);
    fit();
    if (whole) describe(pages, centre);
  }

  function describe(pages, centre) {
    const shown = `${brain.count(nodes.length, "page")} and ${brain.count(edges.length, "connection")}`;
    const status = document.querySelector("[data-graph-status]");
    if (centre >= 0) {
      const back = element("a", { href: "graph.html" }, "Show the whole brain");
      status.replaceChildren(`${shown} within two links of “${pages[centre].title}”. `, back);
    } else if (nodes.length === limit && pages.length > limit) {
      status.textContent = `${shown}: the best linked of ${pages.length.toLocaleString("en")}. Open any page to see its own surroundings.`;
    } else {
      status.textContent = `${shown}. Drag to move, scroll to zoom.`;
    }
  }

  function trace(node) {
    svg.classList.toggle("tracing", Boolean(node));
    const lit = node ? [node, ...node.near] : nodes;
    for (const other of nodes) other.link.classList.toggle("lit", lit.includes(other));
    placeLabels(lit);
    for (const [a, b, line] of edges) line.classList.toggle("lit", a === node || b === node);
  }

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

  /** Zooming moves nodes apart and leaves their size, so more labels find room. */
  function paint() {
    for (const node of nodes) {
      node.left = node.x * camera.width + camera.x;
      node.top = node.y * camera.height + camera.y;
      node.link.setAttribute("transform", `translate(${node.left} ${node.top})`);
    }
    for (const [a, b, line] of edges) brain.fill(line, { x1: a.left, y1: a.top, x2: b.left, y2: b.top });
    placeLabels(nodes);
  }

  /** Each in turn goes below, above, right or left of its dot. Only the first few may cover other dots. */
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
      const places = [[0, down], [0, -down], [across, 0], [-across, 0]].map(([dx, dy]) => (
        { x: node.left + dx, y: node.top + dy, wide, high: 7.5 }
      )).filter(inside).filter(clearOf(labels));
      const place = places.find(clearOf(dots)) ?? (rank <= wanted.length / 25 && places[0]);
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
    svg.addEventListener("pointerdown", (event) => {
      if (!event.target.closest("a")) svg.setPointerCapture(event.pointerId);
    });
    svg.addEventListener("pointermove", (event) => {
      if (svg.hasPointerCapture(event.pointerId)) move(event.movementX, event.movementY);
    });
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
    addEventListener("resize", fit);
    if (whole) steer(redraw);
  });
}
