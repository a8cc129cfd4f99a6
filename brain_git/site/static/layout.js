// Places a graph's nodes: they repel one another and links pull. The same graph always looks the same.
"use strict";

/** Sets `x` and `y` on each node, for a frame that is `aspect` times as wide as it is high. */
brain.layOut = (nodes, edges, aspect) => {
  const ROUNDS = 260;
  const REST = 60;
  const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

  const repel = (a, b) => {
    const dx = a.x - b.x;
    const dy = a.y - b.y;
    const push = (REST * REST) / (dx * dx + dy * dy + 1);
    a.dx += dx * push;
    a.dy += dy * push;
    b.dx -= dx * push;
    b.dy -= dy * push;
  };

  const attract = ([a, b]) => {
    const dx = a.x - b.x;
    const dy = a.y - b.y;
    // Links between hubs pull less, or a dense brain would collapse into a knot.
    const pull = Math.hypot(dx, dy) / REST / Math.min(a.near.length, b.near.length) ** 0.8;
    a.dx -= dx * pull;
    a.dy -= dy * pull;
    b.dx += dx * pull;
    b.dy += dy * pull;
  };

  nodes.forEach((node, number) => {
    node.x = REST * Math.sqrt(number) * Math.cos(number * GOLDEN_ANGLE);
    node.y = REST * Math.sqrt(number) * Math.sin(number * GOLDEN_ANGLE);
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
};
