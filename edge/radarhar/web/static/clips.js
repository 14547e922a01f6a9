// The list of falls and examples, and their replay.
import { $, ask, make, toast } from "./common.js";
import { Scope } from "./scope.js";
import { Strip } from "./strip.js";

const BIN_MS = 200;
const OUTCOMES = { suspected: "Suspected fall", cleared: "Fell and got up", confirmed: "Fall, alarm raised" };
let clips = [], about, scope, open, views = [], timer;

const when = (clip) => new Date(clip.time * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
const strip = new Strip($("clip-strip"), {
  format: (seconds) => `${seconds.toFixed(1)} s`,
  save: (label) => ask(`/clips/${open}/label`, label),
});

function describe(clip) {
  const fall = clip.labels.some((span) => span.activity === "fall");
  if (!clip.example) return OUTCOMES[clip.outcome] ?? "Possible fall";
  return fall ? "Fall, checked" : clip.alarm_id ? "Not a fall" : "Corrected label";
}

function draw() {
  const clip = clips.find(({ id }) => id === open);
  if (!clip) return $("replay").close();
  $("clip-title").textContent = `${describe(clip)} · ${when(clip)}${clip.simulated ? " · simulated" : ""}`;
  const seen = clip.spells.filter((span) => span.activity !== "fall");
  strip.show([...seen, ...clip.labels].map((s) => [s.start_s, s.end_s, s.activity]), [0, clip.seconds]);
  scope.draw(views, { at: $("position").valueAsNumber });
}

function play(playing) {
  clearInterval(timer);
  $("play").textContent = playing ? "Pause" : "Play";
  $("play").onclick = () => play(!playing);
  if (!playing) return;
  timer = setInterval(() => {
    $("position").value = ($("position").valueAsNumber + 1) % views.length;
    draw();
  }, BIN_MS);
}

async function replay(clip) {
  const loaded = await ask(`/clips/${clip.id}`);
  if (!loaded) return;
  [open, views] = [clip.id, loaded];
  scope = new Scope($("clip-scope"), { ...about, sensor: clip.sensor });
  Object.assign($("position"), { max: views.length - 1, value: 0 });
  $("replay").showModal();
  strip.choose(null);
  draw();
  play(true);
}

async function judge(id, fall) {
  if (await ask(`/clips/${id}/verdict`, { fall })) toast(`Kept as an example of ${fall ? "a fall" : "what is not a fall"}.`);
}

export async function overrule(alarmId) {
  const clip = clips.find((clip) => clip.alarm_id === alarmId);
  if (clip) await judge(clip.id, false);
  else toast("This alarm has no clip to keep.");
}

export const storedMb = () => clips.reduce((sum, clip) => sum + clip.size, 0) / 1e6;

export function showClips(listing, sensor) {
  [clips, about] = [listing, sensor];
  strip.offer(about.activities);
  $("no-clips").hidden = clips.length > 0;
  $("clips").replaceChildren(...clips.toReversed().map((clip) =>
    make("li", { className: "row" },
      make("div", { className: "grow" }, describe(clip), make("p", { className: "dim" }, when(clip))),
      ...(clip.simulated ? [make("span", { className: "pill warn" }, "Simulated")] : []),
      ...(clip.example ? [make("span", { className: "pill good" }, "Example")] : []),
      make("button", { onclick: () => replay(clip) }, "Replay"))));
  if ($("replay").open) draw();
}

$("position").oninput = () => (play(false), draw());
$("replay").onclose = () => (play(false), document.body.append($("toast")));
$("close").onclick = () => $("replay").close();
$("was-fall").onclick = () => judge(open, true);
$("was-no-fall").onclick = () => judge(open, false);
$("delete").onclick = () => confirm("Delete this clip for good?") && ask(`/clips/${open}/delete`, {});
