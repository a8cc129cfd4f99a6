// Places a graph's nodes: they repel one another and links pull. The same graph always looks the same.
"use strict";

{
  const ROUNDS = 260;
  const REST = 60;
  const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

  function repel(a, b) {
    const dx = a.x - b.x;
    const dy = a.y - b.y;
    const closeness = (REST * REST) / (dx * dx + dy * dy + 1);
    // The second term acts only at short range, and makes room for labels.
    const push = closeness + closeness * closeness;
    a.dx += dx * push;
    a.dy += dy * push;
    b.dx -= dx * push;
    b.dy -= dy * push;
  }

  function attract([a, b]) {
    const dx = a.x - b.x;
    const dy = a.y - b.y;
    // Links between hubs pull less, or a dense brain would collapse into a knot.
    const pull = Math.hypot(dx, dy) / REST / Math.min(a.near.length, b.near.length) ** 0.8;
    a.dx -= dx * pull;
    a.dy -= dy * pull;
    b.dx += dx * pull;
    b.dy += dy * pull;
  }

  /** Start from a spiral that turns by `angle` at each node, and cool until nothing moves. */
  function settle(nodes, edges, aspect, angle) {
    nodes.forEach((node, number) => {
      node.x = REST * Math.sqrt(number) * Math.cos(number * angle);
      node.y = REST * Math.sqrt(number) * Math.sin(number * angle);
    });
    for (let round = 0; round < ROUNDS; round++) {
      // Gravity keeps unlinked pages in sight, and shapes the whole like its frame.
      for (const node of nodes) {
        node.dx = (-node.x * 0.9) / Math.sqrt(aspect);
        node.dy = -node.y * 0.9 * Math.sqrt(aspect);
      }
      for (let i = 0; i < nodes.length; i++) for (let j = 0; j < i; j++) repel(nodes[i], nodes[j]);
      edges.forEach(attract);
      const heat = 2 * REST * (1 - round / ROUNDS) ** 2;
      for (const node of nodes) {
        const step = Math.min(0.5, heat / (Math.hypot(node.dx, node.dy) || 1));
        node.x += node.dx * step;
        node.y += node.dy * step;
      }
    }
  }

  function crossings(edges) {
    const side = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    const parts = ([a, b], [c, d]) => side(a, b, c) * side(a, b, d) < 0;
    return edges.flatMap((one) => edges.filter((other) => parts(one, other) && parts(other, one))).length / 2;
  }

  /** Sets `x` and `y` on each node, for a frame that is `aspect` times as wide as it is high. */
  brain.layOut = (nodes, edges, aspect) => {
    let best = { angle: GOLDEN_ANGLE, tangles: Infinity };
    // In a small graph each crossing shows, and several starts cost little.
    const starts = nodes.length <= 50 && edges.length <= 150 ? 12 : 0;
    for (let start = 0; start < starts; start++) {
      const angle = GOLDEN_ANGLE + start;
      settle(nodes, edges, aspect, angle);
      const tangles = crossings(edges);
      if (tangles < best.tangles) best = { angle, tangles };
    }
    settle(nodes, edges, aspect, best.angle);
  };
}
