// Draws the report from the page's data. Every string goes in as a text node, never as markup.
"use strict";

const TIMES = { compute_s: "compute", communicate_s: "communication", overhead_s: "overhead" };
const RANK_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7"];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const figure = (caption, picture) => html("figure", {}, html("figcaption", {}, caption), picture);

const lineId = (file, line) => `f${file.index}-${line}`;
const link = (file, place, text) =>
  place.file === file.path ? html("a", { href: `#${lineId(file, place.line)}` }, text) : text;
const seconds = (loop, key) => Number(loop.profile?.[key] ?? 0);
const totalSeconds = (loop) => Object.keys(TIMES).reduce((sum, key) => sum + seconds(loop, key), 0);
const ranAlone = (loop) => loop.outcome === "sequential" || loop.profile?.max_ranks <= 1;

// Accesses stand in a column. Each edge leaves its source to the right, and returns to its sink.
function dependenceGraph(edges) {
  if (!edges.length) return html("p", {}, "Nothing is carried from one iteration to another.");
  const name = (access, place) => (place ? `${access}, line ${place.line}` : access);
  const ends = edges.map((e) => [name(e.source, e.source_location), name(e.sink, e.sink_location)]);
  const nodes = [...new Set(ends.flat())];
  const labels = edges.map(
    (e) => `${e.kind}, distance ${e.distance}${e.broken_by ? ` (${e.broken_by})` : ""}`,
  );
  const [CHARACTER, LANE, ROW] = [7.3, 14, 30];
  const widest = (texts) => CHARACTER * Math.max(...texts.map((text) => text.length));
  const left = widest(nodes) + 10;
  const right = left + LANE * (edges.length + 1);
  const y = (node) => ROW * (nodes.indexOf(node) + 0.5);
  const top = ROW * nodes.length;
  const drawn = edges.map((edge, i) => {
    const [from, to] = [y(ends[i][0]) - 5, y(ends[i][1]) + 5];
    const x = right - LANE * i;
    const labelY = top + 16 * i + 8;
    const state = edge.broken_by ? "broken" : "";
    return svg("g", {},
      svg("path", { class: `edge ${state}`, d: `M${left} ${from}H${x}V${to}H${left + 4}` }),
      svg("path", { class: `arrow ${state}`, d: `M${left} ${to}l8 -4v8z` }),
      svg("path", { class: "leader", d: `M${x} ${Math.max(from, to) + 1}V${labelY}H${right + 4}` }),
      svg("text", { x: right + 8, y: labelY + 4 }, labels[i]));
  });
  return svg("svg", { width: right + widest(labels) + 12, height: top + 16 * edges.length + 4 },
    nodes.map((node) => svg("text", { x: left - 6, y: y(node) + 4, "text-anchor": "end" }, node)),
    drawn);
}

function dependenceFigure(caption, edges) {
  const MOST = 16;
  const part = edges.length > MOST ? ` (${MOST} of ${edges.length})` : "";
  return figure(caption + part, dependenceGraph(edges.slice(0, MOST)));
}

// Iterations a period apart form a group. Groups go to ranks in blocks, or in chunks on demand.
function iterationSpace(loop) {
  const MOST = 48;
  const ranks = RANK_COLOURS.length;
  const count = Math.min(loop.trips ?? MOST, MOST);
  const groups = loop.period > 0 ? Math.min(loop.period, count) : count;
  const rankOf = (group) =>
    loop.uneven ? Math.floor(group / 3) % ranks : Math.floor((group * ranks) / groups);
  const CELL = 13;
  const cells = Array.from({ length: count }, (_, i) => {
    const rank = rankOf(i % groups);
    return svg("rect",
      { x: i * CELL, y: 2, width: CELL - 1, height: 20, fill: RANK_COLOURS[rank] },
      svg("title", {}, `rank ${rank}`));
  });
  const legend = RANK_COLOURS.flatMap((colour, rank) => [
    svg("rect", { x: rank * 80, y: 30, width: 10, height: 10, fill: colour }),
    svg("text", { x: rank * 80 + 15, y: 39 }, `rank ${rank}`),
  ]);
  const what = count === loop.trips ? `The ${count} iterations` : "Iterations, schematically,";
  const how = loop.uneven ? ": each takes another chunk when it is free" : "";
  return figure(`${what} on ${ranks} equal ranks${how}`,
    svg("svg", { width: MOST * CELL, height: 44 }, cells, legend));
}

function notes(file, loop) {
  const { cause, related, advice, tag } = loop.refusal ?? {};
  const at = (place) => link(file, place, `line ${place.line}, column ${place.column}`);
  return [
    cause && related && ["The accesses are at ", at(cause), " and ", at(related), "."],
    cause && !related && ["The cause is at ", at(cause), "."],
    advice && tag !== "small" && `To unlock it, ${advice}.`,
    loop.warning && `Warning: ${loop.warning}.`,
    loop.hint && `${loop.hint} would make it faster.`,
  ].filter(Boolean).map((note) => html("p", {}, note));
}

function annotation(file, loop) {
  const edges = loop.dependences.filter((edge) => edge.kind !== "input");
  const remaining = edges.filter((edge) => !edge.broken_by);
  const card = html("details", { class: loop.outcome },
    html("summary", { class: "verdict" }, loop.remark),
    notes(file, loop),
    edges.length > 0 && html("div", { class: "figures" },
      dependenceFigure("Dependences as written", edges),
      dependenceFigure("After renaming and reductions", remaining)),
    loop.outcome === "split" && iterationSpace(loop));
  card.open = loop.outcome === "split" || loop.outcome === "sequential";
  return card;
}

function listing(file) {
  const lines = file.text.replace(/^\uFEFF/, "").replace(/\r?\n$/, "").split(/\r\n|\r|\n/);
  const rows = lines.flatMap((text, i) => {
    const loops = file.loops.filter((loop) => loop.line === i + 1);
    const kind = loops.length ? `line loop ${loops[0].outcome}` : "line";
    const row = html("div", { class: kind, id: lineId(file, i + 1), "data-number": i + 1 }, text);
    const calls = file.library_calls.filter((call) => call.file === file.path && call.line === i + 1);
    return [
      row,
      ...loops.map((loop) => annotation(file, loop)),
      ...calls.map((call) => html("p", { class: "call around verdict" }, call.remark)),
    ];
  });
  const source = html("div", { class: "source" });
  rows.forEach((row) => source.append(row));
  return html("section", {}, html("h2", {}, file.path), source);
}

function timeCells(loop, longest) {
  const keys = Object.keys(TIMES);
  if (!loop.profile) return html("td", { colspan: keys.length + 2, class: "faint" }, "not timed");
  const number = (text) => html("td", { class: "number" }, text);
  const part = (key) =>
    html("span", { class: key, title: TIMES[key], style: `width: ${(100 * seconds(loop, key)) / longest}%` });
  return [
    number(String(loop.profile.max_ranks)),
    ...keys.map((key) => number(`${seconds(loop, key).toFixed(3)} s`)),
    html("td", {}, html("div", { class: "bar" }, keys.map(part))),
  ];
}

// What ran on one rank comes first, the costliest at the top.
function overview(files) {
  const rows = files
    .flatMap((file) => file.loops.map((loop) => ({ file, loop })))
    .filter(({ loop }) => loop.outcome !== "inside" || loop.profile)
    .sort((a, b) => ranAlone(b.loop) - ranAlone(a.loop) || totalSeconds(b.loop) - totalSeconds(a.loop));
  const timed = rows.some(({ loop }) => loop.profile);
  const longest = Math.max(1e-9, ...rows.map(({ loop }) => totalSeconds(loop)));
  const timeHeads = ["ranks", ...Object.values(TIMES), ""];
  return html("table", {},
    timed && html("caption", { class: "faint" }, "A loop's time includes all that it contains."),
    html("tr", {},
      ["loop", "function", "verdict"].map((head) => html("th", {}, head)),
      timed && timeHeads.map((head) => html("th", { class: "number" }, head))),
    rows.map(({ file, loop }) =>
      html("tr", { class: loop.outcome },
        html("td", {}, link(file, loop, `${loop.file.split("/").pop()}:${loop.line}`)),
        html("td", {}, loop.function),
        html("td", { class: "verdict" }, loop.remark),
        timed && timeCells(loop, longest))));
}

const files = JSON.parse(document.getElementById("data").textContent);
files.forEach((file, index) => (file.index = index));
const loops = files.flatMap((file) => file.loops);
const tally = (outcome) => loops.filter((loop) => loop.outcome === outcome).length;
document.title = `parcc: ${files.map((file) => file.path).join(", ")}`;
document.body.append(
  html("h1", {}, "parcc report"),
  html("p", { class: "faint" },
    `Loops: ${tally("split")} split, ${tally("around") + tally("inside")} inside or around those, ` +
    `${tally("sequential")} sequential.`),
  overview(files),
  ...files.map(listing),
);
