// A timeline on which a stretch is chosen, by dragging or with the arrow keys, and labelled.
import { $, make, setText, toast } from "./common.js";
import { begin, colour, onDrag, title } from "./drawing.js";

const BAR = 46, KEY_STEPS = 60;

export class Strip {
  // `save` takes {start_s, end_s, activity}. `format` turns a time into text.
  constructor(holder, { format, save }) {
    holder.append($("strip").content.cloneNode(true));
    const [canvas, form] = holder.children;
    Object.assign(this, { canvas, form, format, spells: [], range: [0, 1], chosen: null });
    const time = (x) => this.range[0] + Math.min(1, Math.max(0, x / canvas.clientWidth)) * this.length;
    onDrag(canvas, {
      started: () => (this.held = true),
      moved: (from, to) => this.choose([time(from[0]), time(to[0])]),
      ended: (dragged) => ((this.held = false), this.choose(dragged ? this.chosen : null)),
    });
    canvas.onkeydown = (event) => this.press(event);
    form.onreset = () => this.choose(null);
    form.onsubmit = async (event) => {
      event.preventDefault();
      const [start_s, end_s] = this.chosen.toSorted((a, b) => a - b);
      const answer = await save({ start_s, end_s, activity: form.activity.value });
      if (!answer) return;
      toast(answer.example ? "Corrected, and kept as an example." : "Corrected, but not kept as an example.");
      form.reset();
      canvas.focus();
    };
  }

  get length() {
    return this.range[1] - this.range[0];
  }

  offer(activities) {
    const buttons = activities.map((activity) =>
      make("button", { onclick: () => (this.form.activity.value = activity) }, title(activity)));
    this.form.querySelector(".choices").replaceChildren(...buttons);
  }

  press(event) {
    const step = ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] * this.length) / KEY_STEPS;
    if (event.key === "Escape" && this.chosen) this.choose(null);
    else if (step) {
      const [from, to] = this.chosen ?? [this.range[1] + Math.abs(step), this.range[1]];
      const next = [event.shiftKey && this.chosen ? from : from + step, to + step];
      this.choose(next.map((time) => Math.min(this.range[1], Math.max(this.range[0], time))));
    } else return;
    event.preventDefault();
  }

  choose(chosen) {
    this.chosen = chosen;
    this.form.hidden = !chosen;
    if (chosen) {
      const times = chosen.toSorted((a, b) => a - b).map((time) => this.format(time));
      setText(this.form.querySelector("output"), `${times.join(" to ")} was:`);
    }
    this.draw();
  }

  // It stands still while a stretch is being chosen.
  show(spells, range) {
    Object.assign(this, { spells }, this.chosen || this.held ? {} : { range });
    this.draw();
  }

  draw() {
    const { pen, width } = begin(this.canvas), ink = getComputedStyle(this.canvas).color;
    const x = (time) => ((time - this.range[0]) / this.length) * width;
    pen.fillStyle = "#8882";
    pen.fillRect(0, 0, width, BAR);
    const falls = this.spells.filter((spell) => spell[2] === "fall"); // on top, however short
    for (const [start, end, activity] of [...this.spells, ...falls]) {
      if (end < this.range[0]) continue;
      pen.fillStyle = colour(activity);
      pen.fillRect(x(start), 0, Math.max(x(end) - x(start) + 0.4, activity === "fall" ? 3 : 0), BAR);
    }
    pen.fillStyle = pen.strokeStyle = ink;
    for (const [share, align] of [[0, "left"], [0.5, "center"], [1, "right"]]) {
      pen.textAlign = align;
      pen.fillText(this.format(this.range[0] + share * this.length), share * width, BAR + 15);
    }
    if (!this.chosen) return;
    const box = [x(this.chosen[0]), 1, x(this.chosen[1]) - x(this.chosen[0]), BAR - 2];
    Object.assign(pen, { fillStyle: "#fff6", lineWidth: 2 });
    pen.fillRect(...box);
    pen.strokeRect(...box);
  }
}
