
// Sorting, filtering, charts on demand, copying and the theme. Each tbody is one row with its parts.
(() => {
  const FILTER_FROM = 6;
  const CHARTS_FIRST_FROM = 8;
  const openCharts = new Map();

  const toggleOf = (body) => body.querySelector("[aria-expanded]");
  const chartsOf = (body) => JSON.parse(body.querySelector("script").textContent);

  function open(body) {
    const charts = chartsOf(body);
    const row = add(body, "tr", { className: "charts" });
    // Below a long list of parts, such as the steps of a search, the charts would be off the screen.
    if (body.querySelectorAll(".part").length > CHARTS_FIRST_FROM) body.querySelector(".whole").after(row);
    const cell = add(row, "td", { colSpan: body.parentElement.tHead.rows[0].cells.length });
    const plots = add(cell, "div", { className: charts.length === 3 ? "plots" : "plots pairs" });
    const figures = charts.map((chart) => add(plots, "figure", { className: chart.wide ? "wide" : "" }));
    openCharts.set(body, { row, removers: charts.map((chart, i) => drawChart(figures[i], chart)) });
    toggleOf(body).ariaExpanded = "true";
  }

  function close(body) {
    const { row, removers } = openCharts.get(body);
    removers.forEach((remove) => remove());
    row.remove();
    openCharts.delete(body);
    toggleOf(body).ariaExpanded = "false";
  }

  // The name of a row leaves out the charts' data, which shares its cell.
  const textOf = (cell) => [...cell.childNodes].filter((node) => node.nodeName !== "SCRIPT").map((node) => node.textContent).join(" ");

  // orderBy puts rows without a figure last in both directions.
  function orderBy(column, direction, ranked) {
    const collator = new Intl.Collator("en", { numeric: true });
    const keyOf = (row) => {
      const cell = row.cells[column];
      if (!cell || cell.colSpan > 1) return undefined;
      return ranked ? cell.dataset.value && Number(cell.dataset.value) : textOf(cell);
    };
    return (a, b) => {
      const [x, y] = [keyOf(a), keyOf(b)];
      if (x === undefined || y === undefined) return (x === undefined) - (y === undefined);
      return direction * (ranked ? x - y : collator.compare(x, y));
    };
  }

  // namesOf is what the filter looks at: the row's name, and such words as its metric and its verdict, but no cell with a figure.
  const namesOf = (row) => (row.names ??= [...row.cells]
    .filter((cell, i) => i === 0 || (cell.matches(".words") && !/\b\d/.test(cell.textContent)))
    .map(textOf).join(" ").replace(/\s+/g, " ").toLowerCase());

  // A number stays with the word after it and is matched from its start, so "2 workers" finds neither "32 workers" nor "hop_2 · 4 workers".
  function termsOf(query) {
    const terms = query.toLowerCase().replace(/\s+/g, " ").match(/\d+ \p{L}\S*|\S+/gu) ?? [];
    const pattern = (term) => new RegExp((/^\d/.test(term) ? "(?<!\\d)" : "") + term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    return terms.map(pattern);
  }

  // A name that is too long for its column would otherwise break at any letter.
  function breakAtUnderscores(row) {
    const name = row.cells[0].firstElementChild;
    if (name.childElementCount > 0 || !name.textContent.includes("_")) return;
    name.replaceChildren(...name.textContent.split(/(?<=_)/).flatMap((piece) => [piece, document.createElement("wbr")]));
  }

  function enhance(table) {
    const groups = [...table.tBodies].map((body) => ({ body, whole: body.querySelector(".whole"), parts: [...body.querySelectorAll(".part")] }));
    const headers = [...table.tHead.rows[0].cells];
    const heading = table.closest("section").querySelector(".heading");
    const count = add(heading, "output");
    const rows = groups.reduce((sum, group) => sum + 1 + group.parts.length, 0);
    const filter = add(heading, "input", { type: "search", placeholder: "Filter by name", ariaLabel: "Filter the rows by name", hidden: rows < FILTER_FROM });
    const more = add(table.parentElement, "button", { className: "more" });
    let order = groups, limit = table.querySelectorAll(":scope > tbody:not(.later)").length;

    function show() {
      const terms = termsOf(filter.value);
      const matches = (...lines) => terms.every((term) => lines.some((row) => term.test(namesOf(row))));
      let found = 0;
      for (const { body, whole, parts } of order) {
        for (const part of parts) part.hidden = !matches(whole, part);
        const wanted = matches(whole) || parts.some((part) => !part.hidden);
        body.hidden = !wanted || ++found > limit;
        if (!body.hidden) [whole, ...parts].forEach(breakAtUnderscores);
      }
      count.textContent = terms.length > 0 ? `${found} of ${groups.length}` : "";
      Object.assign(more, { hidden: found <= limit, textContent: `Show all ${found.toLocaleString("en-US")}` });
      table.classList.toggle("flat", terms.length > 0 || order !== groups);
    }

    // A header cycles through both directions and back to the report's own order.
    function sort(header, column) {
      const ranked = groups.some(({ whole, parts }) => [whole, ...parts].some((row) => row.cells[column]?.dataset.value));
      const cycle = ranked ? ["descending", "ascending", null] : ["ascending", "descending", null];
      const state = cycle[(cycle.indexOf(header.ariaSort) + 1) % cycle.length];
      for (const other of headers) other.ariaSort = other === header ? state : null;
      const compare = orderBy(column, state === "ascending" ? 1 : -1, ranked);
      order = state ? groups.toSorted((a, b) => compare(a.whole, b.whole)) : groups;
      for (const { body, whole, parts } of order) {
        whole.after(...(state ? parts.toSorted(compare) : parts));
        table.append(body);
      }
      show();
    }

    headers.forEach((header, column) => header.addEventListener("click", () => sort(header, column)));
    filter.addEventListener("input", show);
    more.addEventListener("click", () => {
      limit = Infinity;
      show();
    });
    table.addEventListener("click", (event) => {
      const body = event.target.closest(".whole")?.parentElement;
      if (!body || !toggleOf(body)) return;
      // Selecting a row's figures ends in a click, which is not meant to open it.
      const selecting = !getSelection().isCollapsed && body.contains(getSelection().anchorNode) && !event.target.closest("button");
      if (!selecting) (openCharts.has(body) ? close : open)(body);
    });
    show();
    table.classList.add("paged");

    const charted = groups.map((group) => group.body).filter((body) => toggleOf(body) && !body.hidden);
    table.classList.toggle("expandable", charted.length > 0);
    return charted.slice(0, 1);
  }

  // The clipboard's own interface is missing from pages that a CI server sends over plain HTTP, but copying a selection works everywhere.
  function offerCopy(button) {
    button.addEventListener("click", () => {
      getSelection().selectAllChildren(button.previousElementSibling);
      if (!document.execCommand("copy")) return;
      getSelection().removeAllRanges();
      button.textContent = "Copied";
    });
    button.addEventListener("blur", () => { button.textContent = "Copy"; });
    button.hidden = false;
  }

  function offerThemes() {
    const button = document.getElementById("theme");
    const system = matchMedia("(prefers-color-scheme: dark)");
    const root = document.documentElement;
    const other = () => ((root.dataset.theme ?? (system.matches ? "dark" : "light")) === "dark" ? "light" : "dark");
    const repaint = () => {
      button.textContent = other() === "dark" ? "Dark theme" : "Light theme";
      for (const body of [...openCharts.keys()]) {
        close(body);
        open(body);
      }
    };
    button.addEventListener("click", () => {
      root.dataset.theme = other();
      repaint();
    });
    system.addEventListener("change", repaint);
    button.hidden = false;
    repaint();
  }

  offerThemes();
  document.querySelectorAll(".command button").forEach(offerCopy);
  // Each kind of chart is open once at the start.
  const firstRows = [...document.querySelectorAll(".scroll > table")].flatMap(enhance);
  const kinds = firstRows.map((body) => chartsOf(body)[0].title);
  firstRows.filter((_, i) => kinds.indexOf(kinds[i]) === i).forEach(open);
})();
