// The timeline: a lane for each worker, and a bar for each task's latest attempt.

const AXIS_HEIGHT = 24;

// In order of their start.
function timedBars() {
  const [started, seconds, worker, state, label] = ["started", "seconds", "worker", "state", "label"].map(own);
  return tasks
    .filter((task) => started[task] !== null && seconds[task] !== null)
    .map((task) => ({
      start: started[task],
      end: started[task] + seconds[task],
      worker: worker[task] ?? "unknown",
      state: state[task],
      label: label[task],
      track: 0,
    }))
    .sort((a, b) => a.start - b.start);
}

// Tasks that ran on a worker at once get a track each. A track is the time when it is free again.
function workerLanes(bars) {
  const lanes = new Map();
  for (const bar of bars) {
    if (!lanes.has(bar.worker)) {
      lanes.set(bar.worker, { name: bar.worker, key: naturalKey(bar.worker), bars: [], tracks: [] });
    }
    const lane = lanes.get(bar.worker);
    const free = lane.tracks.findIndex((end) => end <= bar.start + 0.002); // times are rounded
    bar.track = free < 0 ? lane.tracks.length : free;
    lane.tracks[bar.track] = bar.end;
    lane.bars.push(bar);
  }
  return [...lanes.values()].sort((a, b) => compare(a.key, b.key));
}

// A campaign resumed next week would be two slivers, so a pause longer than all the work is cut out of the axis.
function timeAxis(bars) {
  const pauses = [];
  const first = bars[0].start;
  let last = first;
  for (const { start, end } of bars) {
    if (start > last) pauses.push({ at: last, seconds: start - last });
    last = Math.max(last, end);
  }
  const total = (list) => list.reduce((sum, pause) => sum + pause.seconds, 0);
  const busy = last - first - total(pauses);
  const cuts = pauses.filter((pause) => pause.seconds > Math.max(busy, 60));
  const length = Math.max(last - first - total(cuts), 0.001);
  // Between a time, and its share of the axis from 0 to 1.
  const share = (time) =>
    cuts.reduce((rest, cut) => (time > cut.at ? rest - cut.seconds : rest), time - first) / length;
  const time = (part) => cuts.reduce((sum, cut) => (sum > cut.at ? sum + cut.seconds : sum), first + part * length);
  return { first, last, length, cuts, share, time };
}

function drawAxis(pen, axis, plot, colour) {
  const manyDays = new Date(axis.first * 1000).toDateString() !== new Date(axis.last * 1000).toDateString();
  const format = {
    hour: "2-digit",
    minute: "2-digit",
    ...(manyDays && { month: "short", day: "numeric" }),
    ...(axis.length < 1800 && { second: "2-digit" }),
    ...(axis.length < 10 && { fractionalSecondDigits: 2 }),
  };
  const steps = Math.max(1, Math.floor(plot.width / 200));
  for (let step = 0; step <= steps; step++) {
    const x = plot.left + ((plot.width - 1) * step) / steps;
    pen.fillStyle = colour("line");
    pen.fillRect(Math.round(x), 0, 1, plot.height + 4);
    pen.fillStyle = colour("quiet");
    pen.textAlign = step === 0 ? "left" : step === steps ? "right" : "center";
    pen.fillText(clockText(axis.time(step / steps), format), x, plot.height + 15);
  }
}

function drawCuts(pen, axis, plot, colour) {
  pen.fillStyle = colour("text");
  for (const cut of axis.cuts) {
    const x = Math.round(plot.left + axis.share(cut.at) * plot.width);
    for (let y = 0; y < plot.height; y += 8) pen.fillRect(x, y, 1, 4);
  }
}

function drawNames(pen, lanes, plot, colour) {
  const every = plot.lane < 14 ? Math.ceil(25 / plot.lane) : 1;
  pen.fillStyle = colour("quiet");
  pen.textAlign = "left";
  for (let index = 0; index < lanes.length; index += every) {
    let name = lanes[index].name.slice(0, 60);
    while (name.length > 2 && pen.measureText(name).width > plot.left - 10) name = `${name.slice(0, -2)}\u2026`;
    pen.fillText(name, 0, Math.max(6, (index + 0.5) * plot.lane));
  }
}

// Draw the bars of one state, none smaller than `least` pixels.
function drawBars(pen, lanes, axis, plot, state, least) {
  const padding = plot.lane >= 8 ? plot.lane / 8 : 0;
  const parted = (size) => Math.max(least, size > 3 ? size - 1 : size);
  const pixel = (time) => Math.round(plot.left + axis.share(time) * (plot.width - least));
  lanes.forEach((lane, index) => {
    const height = (plot.lane - 2 * padding) / lane.tracks.length;
    for (const bar of lane.bars) {
      if (bar.state !== state) continue;
      const [x, end] = [pixel(bar.start), pixel(bar.end)];
      const y = index * plot.lane + padding + bar.track * height;
      // Thin bars run together, since gaps between them would only be noise.
      pen.fillRect(x, y, height > 3 ? parted(end - x) : Math.max(least, end - x), parted(height));
    }
  });
}

// Returns where the plot is on the canvas.
function drawTimeline(canvas, lanes, axis) {
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const lane = Math.max(1, Math.min(44, Math.floor(440 / lanes.length)));
  const height = lane * lanes.length;
  canvas.style.height = `${height + AXIS_HEIGHT}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${style.fontFamily}`;
  pen.textBaseline = "middle";
  const widest = lanes.reduce((most, { name }) => Math.max(most, pen.measureText(name).width), 0);
  const left = Math.min(widest + 14, canvas.clientWidth / 4);
  const plot = { left, width: canvas.clientWidth - left, height, lane };
  drawAxis(pen, axis, plot, colour);
  drawNames(pen, lanes, plot, colour);
  // Failures come last and larger, so that one among thousands shows.
  for (const state of ["verified", "excluded", "cancelled", "blocked", "pending", "failed"]) {
    pen.fillStyle = colour(state);
    drawBars(pen, lanes, axis, plot, state, state === "failed" ? 2 : 1);
  }
  drawCuts(pen, axis, plot, colour);
  return plot;
}

// The worker under the pointer, and its task there.
function pointedText({ offsetX, offsetY }, lanes, axis, plot) {
  const lane = lanes[Math.floor(offsetY / plot.lane)];
  if (!lane) return null;
  const [from, to] = [-2, 2].map((slack) => axis.time((offsetX + slack - plot.left) / plot.width));
  const track = ((offsetY / plot.lane) % 1) * lane.tracks.length - 0.5;
  const [bar] = lane.bars
    .filter(({ start, end }) => start <= to && end >= from)
    .sort((a, b) => Math.abs(a.track - track) - Math.abs(b.track - track));
  const failed = lane.bars.filter(({ state }) => state === "failed").length;
  const worker = `${lane.name}: ${lane.bars.length.toLocaleString("en")} run, ${failed.toLocaleString("en")} failed.`;
  return bar ? `${worker} ${bar.label}: ${bar.state}, ${Number((bar.end - bar.start).toFixed(3))} s.` : worker;
}

function showTimeline(section) {
  const bars = timedBars();
  if (!bars.length) return;
  const [lanes, axis] = [workerLanes(bars), timeAxis(bars)];
  const [canvas, caption] = section.querySelectorAll("canvas, p");
  const hint = [
    `From ${clockText(axis.first, { dateStyle: "medium", timeStyle: "long" })},`,
    `on ${lanes.length.toLocaleString("en")} ${lanes.length === 1 ? "worker" : "workers"}.`,
    axis.cuts.length ? "A dashed line stands for a long pause." : "",
    "Point at a bar for its task.",
  ].join(" ");
  section.hidden = false;
  caption.textContent = hint;
  let plot;
  const draw = () => (plot = drawTimeline(canvas, lanes, axis));
  draw();
  addEventListener("resize", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  canvas.onpointermove = (event) => (caption.textContent = pointedText(event, lanes, axis, plot) ?? hint);
  canvas.onpointerleave = () => (caption.textContent = hint);
}

showTimeline(document.getElementById("timeline"));
