// What every screen needs: the theme, and loading data when it is first asked for.
"use strict";

const brain = {
  /** The address of the site's top folder. */
  top: new URL("..", document.currentScript.src).href,
  data: {},
  loading: {},

  /** One of the files in data/. They are scripts, because a page on disk may not fetch. */
  load(name) {
    return (brain.loading[name] ??= new Promise((resolve, reject) => {
      const script = brain.element("script", { src: `${brain.top}data/${name}.js` });
      script.onload = () => resolve(brain.data[name]);
      script.onerror = () => reject(new Error(`data/${name}.js is missing: run git brain view again`));
      document.head.append(script);
    }));
  },

  /** Children that are strings become text nodes, so nothing from the brain is ever parsed. */
  element(tag, attributes = {}, ...children) {
    return brain.fill(document.createElement(tag), attributes, children);
  },

  shape(tag, attributes = {}, ...children) {
    return brain.fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
  },

  fill(node, attributes, children = []) {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  },

  count(number, noun) {
    return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
  },
};

{
  const KEY = "git-brain-theme";
  const root = document.documentElement;

  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null; // Some browsers give pages on disk no storage. The choice then lasts one page.
    }
  };

  const toggleTheme = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    root.dataset.theme = theme;
    withStorage((store) => (theme === system ? store.removeItem(KEY) : store.setItem(KEY, theme)));
  };

  // This script blocks the first paint, so a chosen theme never flashes the other one.
  const chosen = withStorage((store) => store.getItem(KEY));
  if (chosen) root.dataset.theme = chosen;

  addEventListener("DOMContentLoaded", () => {
    document.querySelector(".theme").addEventListener("click", toggleTheme);
  });
}
