// Draws one frame of `story`. Every name goes through textContent, so it stays text.
const OWNERS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9", "#6a3d9a", "#444444"];
const [WORK, CONTROL, MISSED] = ["#1c2430", "#8a7fb5", "#d50000"];
const RADIUS = 30, LANE = 120, MARGIN = 84;
const byId = (id) => document.getElementById(id);
const last = story.frames.length - 1;
let current = 0, timer = null;

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function arrowhead(svg, x, y, angle, fill) {
  add(svg, "path", { d: "M0 0L-12 -5V5Z", fill, transform: `translate(${x} ${y}) rotate(${angle * 180 / Math.PI})` });
}

// Columns by distance from the root; what it does not reach comes last.
function layOut() {
  const depths = story.variables.map((variable) => (variable.is_root ? 0 : null));
  for (const queue = [depths.indexOf(0)]; queue.length; ) {
    const from = queue.shift();
    for (const to of story.variables[from].successors) if (depths[to] === null) { depths[to] = depths[from] + 1; queue.push(to); }
  }
  const deepest = Math.max(...depths), columns = [];
  depths.forEach((depth, variable) => (columns[depth ?? deepest + 1] ??= []).push(variable));
  const height = Math.max(2, ...columns.map((column) => column.length)) * 140, places = [];
  columns.forEach((column, x) => column.forEach((variable, y) => (places[variable] = [55 + 125 * x, height * (y + 0.5) / column.length])));
  return { places, box: `0 0 ${125 * columns.length - 15} ${height}` };
}
const layout = layOut();

function drawGraph(frame) {
  const svg = byId("graph");
  svg.replaceChildren();
  svg.setAttribute("viewBox", layout.box);
  story.variables.forEach((variable, from) => {
    for (const to of new Set(variable.successors)) {
      const [[x1, y1], [x2, y2]] = [layout.places[from], layout.places[to]];
      const bend = [(x1 + x2) / 2 + (y2 - y1) * 0.18, (y1 + y2) / 2 - (x2 - x1) * 0.18];
      const angle = from === to ? 2.1 : Math.atan2(y2 - bend[1], x2 - bend[0]);
      const [x, y] = [x2 - (RADIUS + 3) * Math.cos(angle), y2 - (RADIUS + 3) * Math.sin(angle)];
      const d = from === to ? `M${x1} ${y1}C${x1 - 60} ${y1 - 80} ${x + 30} ${y - 50} ${x} ${y}` : `M${x1} ${y1}Q${bend} ${x} ${y}`;
      add(svg, "path", { d, fill: "none", stroke: "#667", "stroke-width": 1.8 });
      arrowhead(svg, x, y, angle, "#667");
    }
  });
  story.variables.forEach((variable, index) => {
    const [cx, cy] = layout.places[index];
    add(add(svg, "circle", { cx, cy, r: RADIUS, class: frame.values[index], stroke: OWNERS[variable.owner], "stroke-width": 5 }), "title", {}, variable.equation);
    add(svg, "text", { x: cx, y: cy + 6, "font-size": Math.min(19, Math.max(9, 90 / variable.name.length)), "font-weight": 600 }, variable.name);
    add(svg, "text", { x: cx, y: cy + RADIUS + 18, class: "label" }, variable.kind);
  });
}

function drawDiagram(frame) {
  const svg = byId("diagram"), scroller = byId("scroller");
  const gap = Math.max(30, (scroller.clientWidth - MARGIN - 110) / Math.max(1, last));
  const x = (step) => MARGIN + step * gap, y = (node) => 44 + node * LANE, bottom = y(frame.nodes.length - 1) + 26;
  svg.replaceChildren();
  svg.setAttribute("width", x(last) + 100);
  svg.setAttribute("height", bottom);
  frame.nodes.forEach((_, node) => {
    add(svg, "text", { x: 34, y: y(node) + 6, "font-weight": 600 }, `node ${node}`);
    add(svg, "path", { d: `M${x(0)} ${y(node)}H${x(last) + 30}`, stroke: OWNERS[node], opacity: 0.45, "stroke-width": 2 });
    for (let step = 0; step <= current; step++) {
      if (story.frames[step].nodes[node].is_busy) add(svg, "path", { d: `M${x(step)} ${y(node)}h${step < current ? gap : 8}`, stroke: OWNERS[node], "stroke-width": 9 });
    }
  });
  const announced = story.frames.findIndex((other) => other.claim === false);
  const labels = [];
  for (const message of story.messages.filter((message) => message.sent <= current)) {
    const arrival = message.received ?? last + 3, share = Math.min(1, (current + 0.5 - message.sent) / (arrival - message.sent));
    const isMissed = message.is_missed && current >= announced, colour = isMissed ? MISSED : message.is_work ? WORK : CONTROL;
    const [x1, y1] = [x(message.sent), y(message.from)];
    const [x2, y2] = [x1 + share * (x(arrival) - x1), y1 + share * (y(message.to) - y1)];
    add(add(svg, "path", { d: `M${x1} ${y1}L${x2} ${y2}`, stroke: colour, "stroke-width": isMissed ? 4 : 2, "stroke-dasharray": message.is_work ? "none" : "6 4" }), "title", {}, message.text);
    if (arrival <= current) arrowhead(svg, x2, y2, Math.atan2(y2 - y1, x2 - x1), colour);
    else add(svg, "circle", { cx: x2, cy: y2, r: 5, fill: colour });
    labels.push({ x1, y1, x2, y2, colour, text: message.text, urgency: isMissed ? 3 : message.sent === current || arrival === current ? 2 : Number(message.is_work) });
  }
  // Each label takes the first free place on its arrow. One that finds none is left to the tooltip.
  const taken = [];
  for (const { x1, y1, x2, y2, colour, text } of labels.sort((one, other) => other.urgency - one.urgency)) {
    const places = [0.5, 0.3, 0.7, 0.15, 0.85].map((along) => ({ x: x1 + along * (x2 - x1), y: y1 + along * (y2 - y1) - 4, half: 3.6 * text.length + 2 }));
    const place = places.find((own) => taken.every((other) => Math.abs(own.x - other.x) > own.half + other.half || Math.abs(own.y - other.y) > 15));
    if (!place) continue;
    taken.push(place);
    add(svg, "text", { x: place.x, y: place.y, class: "label", style: `fill:${colour}` }, text);
  }
  story.frames.slice(0, current + 1).forEach((other, step) => {
    if (other.claim === null && !other.is_wrong) return;
    const [colour, text] = other.claim === false ? [MISSED, "false announcement"] : other.is_wrong ? [MISSED, "wrong verdict"] : ["#1b5e20", "termination"];
    add(svg, "path", { d: `M${x(step)} 22V${bottom}`, stroke: colour, "stroke-width": 3 });
    add(svg, "text", { x: x(step), y: 16, "font-weight": 700, "font-size": 16, style: `fill:${colour}` }, text);
  });
  if (frame.node !== null) add(svg, "circle", { cx: x(current), cy: y(frame.node), r: 11, fill: "none", stroke: WORK, "stroke-width": 2.5 });
  scroller.scrollLeft = x(current) - scroller.clientWidth * 0.8;
}

function drawText(frame) {
  const narration = byId("narration"), table = byId("nodes");
  narration.replaceChildren();
  for (const line of frame.lines) add(narration, "p", { class: /^(FALSE|WRONG|DEADLOCK)/.test(line) ? "bad" : /^(TERMINATION|The verdict)/.test(line) ? "good" : "" }, line);
  table.replaceChildren();
  const headings = add(table, "tr");
  for (const heading of ["node", "state", "sent", "received", "queue"]) add(headings, "th", {}, heading);
  frame.nodes.forEach((node, id) => {
    const row = add(table, "tr");
    add(row, "td", { style: `color:${OWNERS[id]};font-weight:700` }, id);
    for (const cell of [node.is_busy ? "busy" : "idle", node.sent, node.received, node.queue.join(" ")]) add(row, "td", {}, cell);
  });
}

function show(step) {
  current = Math.max(0, Math.min(last, step));
  for (const draw of [drawText, drawGraph, drawDiagram]) draw(story.frames[current]);
  byId("slider").value = current;
  byId("position").textContent = `step ${current} of ${last}`;
  if (current === last || story.frames[current].claim === false) pause();
}

function pause() {
  timer = clearInterval(timer);
  byId("play").textContent = "Play";
}

function toggle() {
  if (timer) return pause();
  if (current === last) show(0);
  timer = setInterval(() => show(current + 1), 1400);
  byId("play").textContent = "Pause";
}

const jump = (step) => { pause(); show(step); };
byId("slider").max = last;
byId("slider").oninput = (event) => jump(Number(event.target.value));
byId("back").onclick = () => jump(current - 1);
byId("step").onclick = () => jump(current + 1);
byId("play").onclick = toggle;
onresize = () => show(current);
onkeydown = (event) => {
  const action = { ArrowLeft: () => jump(current - 1), ArrowRight: () => jump(current + 1), Home: () => jump(0), End: () => jump(last), " ": toggle }[event.key];
  if (action) { event.preventDefault(); action(); }
};
show(Number(location.hash.slice(1)) || 0);
