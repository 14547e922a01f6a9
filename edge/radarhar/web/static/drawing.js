// Activities' names and colours, and canvases that stay sharp at any size.

const ACTIVITIES = {
  walk: ["Walking", "#14b8a6"], run: ["Running", "#84cc16"], jump: ["Jumping", "#eab308"],
  sit_down: ["Sitting down", "#3b82f6"], stand_up: ["Standing up", "#a78bfa"],
  squat: ["Squatting", "#e879f9"], bend: ["Bending", "#fb923c"], stand: ["Standing", "#a78bfa"],
  sit: ["Sitting", "#3b82f6"], lie: ["Lying", "#fb923c"], fall: ["Fall", "#ef3340"],
  other: ["Other movement", "#c9a66b"], still: ["Still", "#7f93ad"], empty: ["Nobody seen", "#4b5769"],
};
const known = (activity) => (Object.hasOwn(ACTIVITIES, activity) ? ACTIVITIES[activity] : []);

export const title = (activity) => known(activity)[0] ?? activity.replaceAll("_", " ");
export const colour = (activity) =>
  known(activity)[1] ?? `hsl(${[...activity].reduce((sum, c) => sum + 37 * c.codePointAt(0), 0) % 360} 60% 58%)`;

export function begin(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px Inter, system-ui, sans-serif";
  return { pen, width, height };
}

// Calls `moved` with the drag's two ends, in pixels, and `ended` if it was more than a click.
export function onDrag(canvas, { started, moved, ended }) {
  let from;
  const at = (event) => [event.offsetX, event.offsetY];
  canvas.onpointerdown = (event) => {
    from = at(event);
    canvas.setPointerCapture(event.pointerId);
    started?.();
  };
  canvas.onpointermove = (event) => from && moved(from, at(event));
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (from) ended(event.type === "pointerup" && Math.abs(event.offsetX - from[0]) > 3);
    from = null;
  };
}
