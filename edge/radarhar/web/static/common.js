// What both pages need: elements, requests, and a connection that says when it is lost.

const SILENT_MS = 4000; // news comes five times a second

export const $ = (id) => document.getElementById(id);

// Children are only ever nodes or text, so nothing that a user wrote can become markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function duration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 120) return `${whole} s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const clock = (seconds, style = "medium") =>
  new Date(seconds * 1000).toLocaleTimeString([], { timeStyle: style });

let toastTimer;
export function toast(text) {
  const element = $("toast");
  (document.querySelector("dialog[open]") ?? document.body).append(element);
  element.textContent = text;
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 6000);
}

// Resolves to the answer, or to undefined once the user has been told what went wrong.
export async function ask(path, value) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(value) };
  try {
    const answer = await fetch(location.origin + path, { ...(value && post), signal: AbortSignal.timeout(15000) });
    if (answer.ok) return (await answer.json()) ?? {};
    toast(await answer.text());
  } catch {
    toast("That did not go through: there is no connection.");
  }
}

export function follow(onNews, onLost) {
  let source, timer, heard = Date.now();
  const mark = (lost) => {
    $("lost").hidden = !lost;
    document.body.classList.toggle("lost", lost);
    setText($("link"), lost ? "Not connected" : "Live");
    $("link").className = `pill ${lost ? "warn" : "good"}`;
  };
  const expect = () => {
    clearTimeout(timer);
    timer = setTimeout(() => (lose(), connect()), SILENT_MS);
  };
  const lose = () => {
    source.close();
    mark(true);
    setText($("lost-since"), clock(heard / 1000));
    document.title = "Connection lost · radarhar";
    onLost?.();
  };
  const connect = () => {
    source = new EventSource(`${location.origin}/news`);
    source.onerror = lose;
    source.onmessage = ({ data }) => {
      heard = Date.now();
      onNews(JSON.parse(data));
      mark(false);
      expect();
    };
    expect();
  };
  connect();
}
