// Every sensor on a broker, the most urgent first.
import { $, ask, duration, follow, make, setText, toast } from "./common.js";

const STATUSES = { alarm: "Alarm", blind: "Blind", offline: "Offline", inactive: "Inactive", paused: "Paused", ok: "OK" };
const ORDER = Object.keys(STATUSES), sensors = new Map();
let shownSecond;

const detail = (row) => row.detail.replaceAll("_", " ") + (row.simulated ? " (simulated)" : "");

function build(row) {
  const moved = make("p", { className: row.status === "alarm" ? "" : "dim" });
  if (row.status !== "alarm") {
    const pill = make("span", { className: `pill ${row.status === "ok" ? "good" : "warn"}` }, STATUSES[row.status]);
    return { row, moved, element: make("li", {}, pill, make("b", {}, row.key), make("span", {}, detail(row)), moved) };
  }
  const onclick = async () =>
    (await ask("/acknowledge", { key: row.key, alarm_id: row.alarm_id })) && toast("Sent. The alarm ends when the sensor has it.");
  const element = make("li", { className: "banner alarm row" },
    make("div", { className: "grow" }, make("strong", {}, `${row.key}: ${detail(row)}`), moved),
    make("button", { className: "primary", ariaLabel: `Acknowledge ${row.key}`, onclick }, "Acknowledge"));
  return { row, moved, element };
}

// Only what is out of place moves, so a button keeps the focus.
function arrange() {
  const rank = ({ row }) => ORDER.indexOf(row.status), wanted = $("search").value.toLowerCase();
  const sorted = [...sensors.values()].sort((a, b) => rank(a) - rank(b) || (a.row.key < b.row.key ? -1 : 1));
  const next = { alarms: $("alarms").firstChild, rows: $("rows").firstChild };
  for (const { row, element } of sorted) {
    const list = row.status === "alarm" ? "alarms" : "rows";
    if (element === next[list]) next[list] = element.nextSibling;
    else $(list).insertBefore(element, next[list]);
    element.hidden = list === "rows" && !row.key.toLowerCase().includes(wanted);
  }
  $("counts").replaceChildren(...ORDER.map((status) => {
    const count = sorted.filter(({ row }) => row.status === status).length;
    const className = count ? (status === "ok" ? "good" : "warn") : "dim";
    return make("li", { className: "card" }, make("b", { className }, count), make("h2", {}, STATUSES[status]));
  }));
  $("none").hidden = sensors.size > 0;
}

function take(row) {
  const old = sensors.get(row.key);
  const same = ["status", "detail", "alarm_id", "simulated"].every((key) => old?.row[key] === row[key]);
  if (same) return (old.row = row);
  if (row.status === "alarm") scrollTo(0, 0);
  old?.element.remove();
  sensors.set(row.key, build(row));
}

$("search").oninput = arrange;
follow(({ now_s, problem, fresh, rows, gone }) => {
  for (const key of fresh ? [...sensors.keys()] : gone) {
    sensors.get(key).element.remove();
    sensors.delete(key);
  }
  rows.forEach(take);
  if (fresh || rows.length || gone.length) arrange();
  $("warning").hidden = !problem;
  setText($("warning"), `Alarms may be missed: ${problem}.`);
  document.title = `${$("alarms").firstChild ? "FALL · " : ""}All sensors · radarhar`;
  const all = shownSecond !== (shownSecond = Math.floor(now_s));
  for (const { row, moved } of all ? sensors.values() : rows.map(({ key }) => sensors.get(key))) {
    const past = row.moved_s === null ? "No movement seen" : `Moved ${duration(now_s - row.moved_s)} ago`;
    setText(moved, row.moving ? "Moving now" : past);
  }
});
