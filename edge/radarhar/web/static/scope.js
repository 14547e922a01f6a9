// What the radar sees: a spectrogram, or points from above and from the side.
import { make } from "./common.js";
import { begin, colour } from "./drawing.js";

const FRAMES = 4, RANGE_DB = 45, TRAIL_BINS = 6, INK = "#aab6c8", GRID = "#ffffff1c";
const STOPS = [[10, 16, 28], [24, 40, 92], [22, 122, 152], [52, 211, 170], [250, 230, 90], [255, 255, 240]];
const PALETTE = Array.from({ length: 256 }, (_, level) => {
  const at = (level / 256) * (STOPS.length - 1), low = STOPS[Math.floor(at)], high = STOPS[Math.floor(at) + 1];
  return [...low.map((value, channel) => value + (high[channel] - value) * (at % 1)), 255];
});
const bytes = (text = "") => Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
export const AREA_NAMES = { beds: "Bed", ignore: "Ignored" };

export class Scope {
  constructor(holder, about) {
    const names = about.sensor === "points" ? ["Points from above", "Points from the side"] : ["Spectrogram"];
    this.canvases = names.map((ariaLabel) => make("canvas", { role: "img", ariaLabel }));
    Object.assign(this, { about, depth: 6 });
    holder.replaceChildren(...this.canvases);
  }

  // `at` is the moment to show, in a replay. `bins` is how many fill the width.
  draw(views, { bins = views.length, at, areas = {} }) {
    if (!this.canvases[0].clientWidth) return;
    if (this.about.sensor !== "points") return this.spectrogram(views, bins, at);
    const end = (at ?? views.length - 1) + 1, trail = views.slice(Math.max(0, end - TRAIL_BINS), end);
    const people = trail.at(-1)?.people ?? [];
    const far = [...people.map((p) => p[1]), ...Object.values(areas).flat().map((box) => box[3])];
    this.depth = Math.min(30, Math.ceil(Math.max(this.depth, ...far)));
    this.above(trail, people, areas);
    this.side(trail, people);
  }

  spectrogram(views, bins, at) {
    const { pen, width, height } = begin(this.canvases[0]);
    const { speeds, top_speed_mps: top, db_per_count: step } = this.about, tall = height - 8;
    const image = new ImageData(bins * FRAMES, speeds), first = bins - views.length;
    views.forEach((view, bin) =>
      (view.counts ??= bytes(view.spectrum)).forEach((count, index) => {
        const pixel = (speeds - 1 - (index % speeds)) * image.width + (first + bin) * FRAMES + Math.floor(index / speeds);
        image.data.set(PALETTE[Math.min(255, Math.floor(((count * step) / RANGE_DB) * 255))], 4 * pixel);
      }));
    const sheet = make("canvas", { width: image.width, height: speeds });
    sheet.getContext("2d").putImageData(image, 0, 0);
    pen.drawImage(sheet, 0, 0, width, tall);
    views.forEach((view, bin) => {
      pen.fillStyle = view.activity ? colour(view.activity) : "#39424f";
      const from = view.seen ? tall : 0;
      if (view.activity || !view.seen) pen.fillRect(((first + bin) / bins) * width, from, width / bins + 1, height);
    });
    pen.fillStyle = INK;
    for (const speed of [4, 2, 0, -2, -4]) {
      const side = { 4: " m/s towards", "-4": " m/s away" }[speed] ?? "";
      pen.fillText(`${Math.abs(speed)}${side}`, 8, (tall / 2) * (1 - speed / top) + 4);
    }
    if (at !== undefined) pen.fillRect(((at + 0.5) / bins) * width, 0, 2, height);
  }

  // From a pixel of the view from above to metres.
  metres([x, y]) {
    const { clientWidth: width, clientHeight: height } = this.canvases[0], scale = (height - 24) / this.depth;
    return [(x - width / 2) / scale, (height - 14 - y) / scale];
  }

  above(trail, people, areas) {
    const { pen, width, height } = begin(this.canvases[0]), scale = (height - 24) / this.depth;
    const place = (x, y) => [width / 2 + x * scale, height - 14 - y * scale];
    for (let metres = 1; metres <= this.depth; metres++) {
      ring(pen, place(0, 0), metres * scale, GRID);
      label(pen, `${metres} m`, place(0.08, metres - 0.3));
    }
    for (const [kind, boxes] of Object.entries(areas)) {
      for (const [left, right, near, far] of boxes) {
        const box = [...place(left, far), (right - left) * scale, (far - near) * scale];
        pen.strokeStyle = kind === "beds" ? "#60a5fa" : "#fbbf24";
        pen.fillStyle = `${pen.strokeStyle}2a`;
        pen.fillRect(...box);
        pen.strokeRect(...box);
        label(pen, AREA_NAMES[kind], [box[0] + 5, box[1] + 14]);
      }
    }
    dots(pen, trail, (x, y) => place(x, y));
    for (const [x, y] of people) ring(pen, place(x, y), 0.45 * scale, "#fff");
    ring(pen, place(0, 0), 4, "#2dd4bf");
    label(pen, "From above", [10, 18]);
  }

  side(trail, people) {
    const { pen, width, height } = begin(this.canvases[1]);
    const place = (y, z) => [36 + (y * (width - 50)) / this.depth, height - 28 - (z * (height - 40)) / 2.8];
    for (const [metres, text] of ["Floor", "1 m", "2 m"].entries()) {
      pen.fillStyle = GRID;
      pen.fillRect(0, place(0, metres)[1], width, 1);
      label(pen, text, [6, place(0, metres)[1] + 14]);
    }
    dots(pen, trail, (_, y, z) => place(y, z));
    pen.fillStyle = "#fff";
    for (const [, y, top] of people) pen.fillRect(place(y, top)[0] - 14, place(y, top)[1], 28, 2);
    ring(pen, place(0, this.about.height_m), 4, "#2dd4bf");
    label(pen, "From the side", [10, 18]);
  }
}

function label(pen, text, at) {
  pen.fillStyle = INK;
  pen.fillText(text, ...at);
}

function ring(pen, at, radius, style) {
  pen.strokeStyle = style;
  pen.beginPath();
  pen.arc(...at, radius, 0, 2 * Math.PI);
  pen.stroke();
}

function dots(pen, trail, place) {
  trail.forEach((view, age) => {
    const cm = (view.cm ??= new Int16Array(bytes(view.points).buffer));
    pen.globalAlpha = (age + 1) / trail.length;
    for (let n = 0; n < cm.length; n += 4) {
      pen.fillStyle = `rgb(${PALETTE[Math.min(230, 115 + Math.abs(cm[n + 3]))].slice(0, 3)})`;
      pen.beginPath();
      pen.arc(...place(cm[n] / 100, cm[n + 1] / 100, cm[n + 2] / 100), 2.2, 0, 2 * Math.PI);
      pen.fill();
    }
  });
  pen.globalAlpha = 1;
}
