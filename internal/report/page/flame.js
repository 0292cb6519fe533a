
// Flame graphs, drawn when their panel opens. A frame has its name (n), its seconds in the head (h) and the base (b), and its callees (c).
(() => {
  const time = (seconds) => {
    const [unit, size] = [["s", 1], ["ms", 1e-3], ["µs", 1e-6]].find(([, size]) => seconds >= size) ?? ["ns", 1e-9];
    return `${Number((seconds / size).toPrecision(3))} ${unit}`;
  };

  function draw(figure) {
    const source = figure.querySelector("script").textContent;
    const root = JSON.parse(source);
    const differential = root.b !== undefined;
    const tools = add(figure, "p", { className: "tools" });
    const search = add(tools, "input", { type: "search", placeholder: "Find a function", ariaLabel: "Find a function" });
    const sides = add(tools, "select", { ariaLabel: "The side that gives the widths", hidden: !differential });
    sides.append(new Option("widths of the head", "h"), new Option("widths of the base", "b"));
    const details = add(tools, "output");
    const canvas = add(figure, "div");
    const describe = (name, h, b) => `${name}: ${time(h ?? 0)} a query` + (differential ? `, against ${time(b ?? 0)}` : "");
    const matches = (frame) => search.value !== "" && frame.n.toLowerCase().includes(search.value.toLowerCase());
    const sumOfMatches = (frame, side) => (matches(frame) ? frame[side] ?? 0 : (frame.c ?? []).reduce((sum, callee) => sum + sumOfMatches(callee, side), 0));
    const summary = () => search.value && describe("all that match", ...["h", "b"].map((side) => sumOfMatches(root, side)));

    function colour({ data, highlight }) {
      if (highlight) return "#e6a0ff";
      if (!differential) return data.k ? "#a9c9f0" : "#f3c38b";
      const [head, base] = [data.h ?? 0, data.b ?? 0];
      // A frame of a few samples can double by chance, so a small one is measured against a share of the whole.
      const pale = Math.round(232 - 150 * Math.abs(head - base) / Math.max(head, base, (root.h ?? 0) / 25));
      return head > base ? `rgb(240,${pale},${pale})` : `rgb(${pale},${pale},240)`;
    }

    let graph;
    function redraw() {
      canvas.replaceChildren();
      graph = flamegraph().width(canvas.clientWidth).inverted(true).sort(true).transitionDuration(0).minFrameSize(1).resetHeightOnZoom(true)
        .getValue((frame) => (frame.data ?? frame)[sides.value] ?? 0)
        .setColorMapper(colour)
        .setLabelHandler(({ data }) => describe(data.n, data.h, data.b))
        .setSearchMatch(({ data }) => matches(data))
        .setSearchHandler(() => {})
        .setDetailsHandler((label) => { details.textContent = label || summary(); });
      d3.select(canvas).datum(JSON.parse(source)).call(graph);
      find();
    }
    function find() {
      graph.search(search.value);
      details.textContent = summary();
    }
    search.addEventListener("input", find);
    sides.addEventListener("change", redraw);
    addEventListener("resize", () => canvas.clientWidth && redraw());
    redraw();
  }

  for (const figure of document.querySelectorAll("figure.flame")) {
    const panel = figure.closest("details");
    const drawOnce = () => panel.open && !figure.querySelector("svg") && draw(figure);
    panel.addEventListener("toggle", drawOnce);
    drawOnce();
  }
})();
