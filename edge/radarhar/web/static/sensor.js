// The sensor's page.
import { attachAreas, showAreas } from "./areas.js";
import { overrule, showClips, storedMb } from "./clips.js";
import { $, ask, clock, duration, follow, make, setText } from "./common.js";
import { colour, title } from "./drawing.js";
import { Scope } from "./scope.js";
import { Strip } from "./strip.js";

const strip = new Strip($("day-strip"), { format: clock, save: (label) => ask("/timeline/label", label) });
let about, scope, alarm, views = [], spells = [], zoom = 300;

function introduce(sensor) {
  [about, views, scope] = [sensor, [], new Scope($("scope"), sensor)];
  const points = about.sensor === "points";
  setText($("name"), about.name);
  setText($("scope-title"), points ? "Point cloud" : `Micro-Doppler, last ${about.shown_bins / 5} s`);
  $("simulated").hidden = !about.simulated;
  $("areas").hidden = !points;
  strip.offer(about.activities);
  if (points) attachAreas(scope);
}

function showActivity(activity, note) {
  setText($("activity"), activity ? title(activity) : "Unknown");
  setText($("presence"), note);
  $("tint").style.background = activity ? colour(activity) : "transparent";
}

function showState({ state, stalled }) {
  const problem = stalled ? "the service has stalled" : state.problem;
  const note = { true: "Someone is here", false: "No movement is seen" }[state.present] ?? "No data from the radar";
  showActivity(stalled ? null : state.activity, stalled ? "" : note);
  const warnings = [
    problem && `Falls may be missed: ${problem}.`,
    state.paused && "The fall alarm is paused.",
    state.inactive && "Nobody has moved for a long time.",
  ].filter(Boolean);
  $("warning").hidden = !warnings.length;
  setText($("warning"), warnings.join(" "));
  if (state.alarm && state.alarm.id !== alarm?.id) {
    $("replay").close();
    scrollTo(0, 0);
  }
  alarm = state.alarm;
  $("alarm").hidden = !alarm;
  document.title = `${alarm ? "FALL · " : problem ? "Problem · " : ""}${about.name} · radarhar`;
  if (!alarm) return;
  setText($("alarm-title"), `${alarm.test ? "Test alarm" : "Fall detected"}${alarm.simulated ? " (simulated)" : ""}`);
  setText($("alarm-time"), `Raised at ${clock(Date.parse(alarm.time) / 1000)}. It holds until you acknowledge it.`);
  $("not-a-fall").hidden = alarm.test;
}

function showHealth({ state, status: { health, broker_problem }, history_problem }) {
  const storage = health.storage_problem ?? history_problem;
  const facts = [
    ["Radar", state.problem ?? (state.starting ? "Starting" : "Seeing"), state.problem || state.starting],
    ["Broker", broker_problem ?? "Connected", broker_problem],
    ["Storage", storage ?? `${storedMb().toFixed(1)} of ${about.storage_mb} MB`, storage],
    ["Frames a second", health.frames_per_s ?? "–"],
    ["Frames lost", health.lost_frames + health.bad_frames],
    ["Running for", duration(health.uptime_s)],
  ];
  $("health").replaceChildren(...facts.flatMap(([name, value, bad]) =>
    [make("dt", {}, name), make("dd", { className: bad ? "warn" : "" }, value)]));
}

function showDay({ now, since, spells: fresh }) {
  while (spells.at(-1)?.[0] >= since) spells.pop();
  if (spells.length) spells.at(-1)[1] = Math.min(spells.at(-1)[1], since);
  for (const spell of fresh) {
    const last = spells.at(-1);
    if (last?.[2] === spell[2] && spell[0] - last[1] < 0.05) last[1] = spell[1];
    else spells.push(spell);
  }
  const midnight = new Date(now * 1000).setHours(0, 0, 0, 0) / 1000, totals = new Map();
  spells = spells.filter((spell) => spell[1] > midnight - 3600);
  strip.show(spells, [zoom ? now - zoom : midnight, now]);
  for (const [start, end, activity] of spells) {
    if (end > midnight) totals.set(activity, (totals.get(activity) ?? 0) + end - Math.max(start, midnight));
  }
  $("totals").replaceChildren(...[...totals].sort((a, b) => b[1] - a[1]).map(([activity, seconds]) => {
    const swatch = make("span", { className: "swatch" });
    swatch.style.background = colour(activity);
    return make("li", {}, make("span", { className: "dim" }, swatch, title(activity)), make("b", {}, duration(seconds)));
  }));
}

function showScope(news) {
  views = [...views, ...news.views].slice(-about.shown_bins);
  for (const view of views.slice(-25)) {
    view.activity = spells.findLast(([start, end]) => start <= view.time + 0.1 && view.time + 0.1 < end)?.[2];
  }
  scope.draw(views, { bins: about.shown_bins, areas: news.status ? showAreas(news.status.areas) : {} });
}

$("acknowledge").onclick = () => ask("/acknowledge", { alarm_id: alarm.id });
$("not-a-fall").onclick = async () => {
  const { id } = alarm;
  if (await ask("/acknowledge", { alarm_id: id })) overrule(id);
};
for (const button of $("zoom").children) {
  button.onclick = () => {
    zoom = Number(button.value);
    strip.choose(null);
    for (const other of $("zoom").children) other.ariaPressed = other === button;
  };
}

follow((news) => {
  if (news.about) introduce(news.about);
  if (news.state) showState(news);
  if (news.clips) showClips(news.clips, about);
  if (news.state) showHealth(news);
  showDay(news);
  showScope(news);
}, () => showActivity(null, "There is no connection to the sensor"));
