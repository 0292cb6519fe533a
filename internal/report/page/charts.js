
// add is for all of the page's scripts, of which this is the first.
const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));

// drawChart turns one chart of report/chart.go into a figure. Text reaches the page only through textContent and the canvas.
const drawChart = (() => {
  const HEIGHT = 215;
  const PALETTE = 6;
  const font = `11px ${getComputedStyle(document.body).fontFamily}`;
  const timelines = JSON.parse(document.getElementById("timelines").textContent) ?? [];

  // colour resolves a custom property of page.css for the current theme, since a canvas cannot.
  function colour(name) {
    const probe = add(document.body, "i");
    probe.style.color = `var(--${name})`;
    const resolved = getComputedStyle(probe).color;
    probe.remove();
    return resolved;
  }

  const digits = (value, most) => value.toLocaleString("en-US", { maximumSignificantDigits: most });

  function scaled(value, steps, most) {
    const [size, suffix] = steps.findLast(([size]) => Math.abs(value) >= size) ?? steps[0];
    return value === 0 ? "0" : digits(value / size, most) + suffix;
  }

  const formats = {
    count: (value, most) => digits(value, Math.max(most, Math.ceil(Math.log10(Math.abs(value) + 1)))),
    fraction: (value, most) => `${digits(value * 100, most)}%`,
    s: (value, most) => scaled(value, [[1e-9, " ns"], [1e-6, " µs"], [1e-3, " ms"], [1, " s"]], most),
    bytes: (value, most) => scaled(value, [[1, " B"], [2 ** 10, " KiB"], [2 ** 20, " MiB"], [2 ** 30, " GiB"]], most),
  };

  const namesOf = (axis) => axis.names ?? timelines[axis.timeline - 1];

  function formatOf(axis, most) {
    const names = namesOf(axis);
    return (value) => (value == null ? "" : names ? (names[value] ?? "") : (formats[axis.unit] ?? formats.count)(value, most));
  }

  function extent(values, log) {
    let low = Infinity, high = -Infinity;
    for (const value of values) {
      if (value != null && (!log || value > 0)) {
        low = Math.min(low, value);
        high = Math.max(high, value);
      }
    }
    return low > high ? [1, 1] : [low, high];
  }

  // yRange makes room for the error bars and limits, which uPlot does not know about.
  function yRange(chart) {
    const values = chart.series.flatMap((s) => [...s.y, ...(s.low ?? []), ...(s.high ?? [])]);
    const [low, high] = extent([...values, ...(chart.limits ?? []).map((limit) => limit.y)], chart.y.log);
    // Marks write their labels along the top.
    if (chart.y.log) return [low / 1.5, high * (chart.marks ? 1.5 * (high / low) ** 0.12 : 1.5)];
    if (!chart.y.floating) return [0, high * (chart.marks ? 1.2 : 1.1) || 1];
    // A floor under the span keeps noise from filling the chart.
    const margin = Math.max((high - low) * 0.25, high * 0.06) || 1;
    return [Math.max(0, low - margin), high + margin];
  }

  // An axis of time starts at zero, unless the reader has zoomed in.
  function xRange(axis, low, high, padded, zoomed) {
    if (axis.log) return [low / 1.15, high * 1.15];
    const margin = (high - low) * (padded ? 0.05 : 0.01) || 1;
    return [!padded && !namesOf(axis) && !zoomed ? 0 : low - margin, high + margin];
  }

  function logTicks(low, high) {
    const steps = high / low > 500 ? [1] : high / low > 6 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7];
    const ticks = [];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
      ticks.push(...steps.map((step) => Number(`${step}e${power}`)).filter((tick) => tick >= low && tick <= high));
    }
    return ticks;
  }

  function axisOptions(axis, vertical, positions) {
    const names = namesOf(axis);
    const format = formatOf(axis, 5);
    const options = {
      font, labelFont: font, labelSize: 14, stroke: colour("muted"), gap: 4, space: vertical ? 32 : 60,
      ticks: { show: false }, grid: { show: vertical, stroke: colour("grid"), width: 1 },
      filter: (_, ticks) => ticks,
      values: (_, ticks) => ticks.map((tick) => (axis.timeline ? format(tick).split(" ")[0] : format(tick))),
      size: vertical ? (_, values) => 14 + 6.4 * Math.max(4, ...(values ?? []).map((value) => value.length)) : 22,
    };
    if (!vertical && axis.label) options.label = axis.label;
    if (axis.exact || axis.names?.length <= 10) options.splits = () => positions;
    else if (axis.log) options.splits = (_, __, low, high) => logTicks(low, high);
    else if (names) Object.assign(options, { space: 110, incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 1e5] });
    else if (axis.unit === "bytes") options.incrs = Array.from({ length: 50 }, (_, power) => 2 ** power);
    return options;
  }

  function seriesOptions(chart, series, stroke) {
    const options = { label: series.name, class: series.style, stroke, width: 1.75, value: (_, value) => formatOf(chart.y, 3)(value) };
    const points = (size) => ({ show: true, size, width: 1, stroke, fill: stroke });
    // A value between two gaps has no line, so it gets a point.
    const lonely = series.y.some((y, i) => y != null && series.y[i - 1] == null && series.y[i + 1] == null);
    return Object.assign(options, {
      line: { width: 1.5, points: lonely ? points(4.5) : { show: false } },
      curve: { points: points(5.5) },
      points: { paths: () => null, points: points(series.y.length > 150 ? 3 : series.y.length > 30 ? 4.5 : 6.5) },
      guide: { width: 1, dash: [4, 4], points: { show: false } },
      level: { width: 1.5, paths: uPlot.paths.stepped({ align: 1 }), points: { show: false } },
    }[series.style] ?? { paths: () => null, points: { show: false } });
  }

  function withinPlot(plot, draw) {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    ctx.setLineDash([]);
    ctx.lineWidth = uPlot.pxRatio;
    draw(ctx, (value, scale) => plot.valToPos(value, scale, true));
    ctx.restore();
  }

  function drawErrorBars(plot, series, stroke) {
    withinPlot(plot, (ctx, at) => {
      const cap = 4 * uPlot.pxRatio;
      ctx.strokeStyle = stroke;
      ctx.beginPath();
      series.low?.forEach((low, i) => {
        const x = at(series.x[i], "x");
        const ends = [at(low, "y"), at(series.high[i], "y")];
        // A bar that its point would hide is left out.
        if (low == null || ends[0] - ends[1] < cap) return;
        ctx.moveTo(x, ends[0]);
        ctx.lineTo(x, ends[1]);
        for (const y of ends) {
          ctx.moveTo(x - cap, y);
          ctx.lineTo(x + cap, y);
        }
      });
      ctx.stroke();
    });
  }

  // uPlot has one value of a series at each position, so the styles that may have several are drawn here.
  const shapes = {
    dots: (ctx, x, y, r) => { ctx.arc(x, y, r, 0, 2 * Math.PI); ctx.fill(); },
    rings: (ctx, x, y, r) => ctx.arc(x, y, r * 0.85, 0, 2 * Math.PI),
    crosses: (ctx, x, y, r) => [r, -r].forEach((slope) => { ctx.moveTo(x - r, y - slope); ctx.lineTo(x + r, y + slope); }),
  };

  function drawShapes(plot, series, stroke) {
    if (!shapes[series.style]) return;
    withinPlot(plot, (ctx, at) => {
      ctx.strokeStyle = ctx.fillStyle = stroke;
      ctx.lineWidth = 1.5 * uPlot.pxRatio;
      series.y.forEach((y, i) => {
        if (y == null) return;
        ctx.beginPath();
        shapes[series.style](ctx, at(series.x[i], "x"), at(y, "y"), 3.5 * uPlot.pxRatio);
        ctx.stroke();
      });
    });
  }

  function dashedLine(ctx, stroke, from, to) {
    ctx.font = font.replace("11px", `600 ${11 * uPlot.pxRatio}px`);
    ctx.strokeStyle = ctx.fillStyle = stroke;
    ctx.textAlign = "left";
    ctx.setLineDash([3 * uPlot.pxRatio, 3 * uPlot.pxRatio]);
    ctx.beginPath();
    ctx.moveTo(...from);
    ctx.lineTo(...to);
    ctx.stroke();
  }

  function drawLimits(plot, limits, stroke) {
    withinPlot(plot, (ctx, at) => {
      const { left, width } = plot.bbox;
      for (const limit of limits) {
        const y = at(limit.y, "y");
        dashedLine(ctx, stroke, [left, y], [left + width, y]);
        ctx.textBaseline = "bottom";
        ctx.fillText(limit.label, left + 4 * uPlot.pxRatio, y - 2 * uPlot.pxRatio);
      }
    });
  }

  // A label takes the first of a few lines on which it covers no other, and is left out if there is none.
  function drawMarks(plot, marks, backdrop) {
    withinPlot(plot, (ctx, at) => {
      const { left, top, width, height } = plot.bbox;
      const pixel = uPlot.pxRatio;
      const lines = [[], [], []];
      for (const mark of marks) dashedLine(ctx, mark.colour, [at(mark.x, "x"), top], [at(mark.x, "x"), top + height]);
      for (const mark of marks.filter(({ label }) => label)) {
        const x = at(mark.x, "x");
        const length = ctx.measureText(mark.label).width + 5 * pixel;
        const start = x + length + 3 * pixel < left + width ? x + 5 * pixel : x - length;
        const line = lines.findIndex((taken) => taken.every(([from, to]) => start + length < from || start > to));
        if (line < 0) continue;
        lines[line].push([start, start + length]);
        ctx.textBaseline = "top";
        ctx.strokeStyle = backdrop;
        ctx.fillStyle = mark.colour;
        ctx.setLineDash([]);
        ctx.lineWidth = 3 * pixel;
        ctx.strokeText(mark.label, start, top + (2 + 13 * line) * pixel);
        ctx.fillText(mark.label, start, top + (2 + 13 * line) * pixel);
      }
    });
  }

  function plotOptions(chart, positions, width) {
    const strokes = chart.series.map((s) => colour(s.tone || `series-${(s.colour ?? 0) % PALETTE}`));
    const marks = (chart.marks ?? []).map((mark) => ({ ...mark, colour: colour(mark.tone || "muted") }));
    const [warning, backdrop] = ["warning", "inset"].map(colour);
    const padded = !chart.x.timeline && chart.series.some((s) => s.style === "curve" || s.style === "points" || shapes[s.style]);
    return {
      width, height: HEIGHT, padding: [10, chart.x.timeline ? 36 : 14, 0, 0],
      // Lines over time are sampled at slightly different moments, so each shows its nearest value. Others show only their own.
      cursor: chart.series[0].style === "line" ? { y: false } : { y: false, dataIdx: (_, __, hovered) => hovered },
      legend: { markers: { width: 0, fill: (_, i) => strokes[i - 1] } },
      scales: {
        x: { time: false, distr: chart.x.log ? 3 : 1, range: (_, low, high) => xRange(chart.x, low, high, padded, low > positions[0]) },
        y: { distr: chart.y.log ? 3 : 1, range: yRange(chart) },
      },
      axes: [axisOptions(chart.x, false, positions), axisOptions(chart.y, true)],
      series: [
        { value: (_, value) => formatOf(chart.x, 4)(value) + (chart.x.label && !chart.x.timeline ? ` (${chart.x.label})` : "") },
        ...chart.series.map((s, i) => seriesOptions(chart, s, strokes[i])),
      ],
      hooks: {
        drawSeries: [drawErrorBars, drawShapes].map((draw) => (plot, i) => draw(plot, chart.series[i - 1], strokes[i - 1])),
        draw: [(plot) => drawMarks(plot, marks, backdrop), (plot) => drawLimits(plot, chart.limits ?? [], warning)],
      },
    };
  }

  function gapLine(gap) {
    const line = Object.assign(document.createElement("p"), { className: "gap" });
    line.append(gap.anchor ? Object.assign(document.createElement("a"), { href: `#${gap.anchor}`, textContent: gap.text }) : gap.text);
    return line;
  }

  // The figure must be in the page already. The result removes the chart's listeners.
  return (figure, chart) => {
    add(figure, "figcaption").textContent = chart.title + (chart.y.label ? `, ${chart.y.label}` : "");
    for (const series of chart.series) {
      series.x ??= series.y.map((_, i) => i);
      if (chart.y.log) series.y = series.y.map((y) => (y > 0 ? y : null));
    }
    // Each position is given once, as uPlot needs.
    const data = uPlot.join(chart.series.map((s) => new Map(s.x.map((x, i) => [x, s.y[i]]))).map((byX) => [[...byX.keys()], [...byX.values()]]));
    const plot = new uPlot(plotOptions(chart, data[0], figure.clientWidth), data, figure);
    figure.append(...(chart.gaps ?? []).map(gapLine));
    const resize = new ResizeObserver(() => {
      if (figure.clientWidth > 0 && figure.clientWidth !== plot.width) {
        requestAnimationFrame(() => plot.setSize({ width: figure.clientWidth, height: HEIGHT }));
      }
    });
    resize.observe(figure);
    return () => {
      resize.disconnect();
      plot.destroy();
    };
  };
})();
