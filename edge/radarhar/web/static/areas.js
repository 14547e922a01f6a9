// Beds and areas to ignore: drawn on the view from above, or typed.
import { $, ask, make } from "./common.js";
import { onDrag } from "./drawing.js";
import { AREA_NAMES } from "./scope.js";

const form = $("area-form"), EDGES = ["left", "right", "near", "far"];
let areas = { beds: [], ignore: [] }, kind = null, listed;

const typed = () => EDGES.map((edge) => form[edge].valueAsNumber);

function start(chosen) {
  kind = chosen;
  form.hidden = !kind;
  $("scope").classList.toggle("drawing", Boolean(kind));
}

export function attachAreas(scope) {
  const round = (metres) => Math.round(metres * 10) / 10;
  onDrag(scope.canvases[0], {
    moved(...ends) {
      const [[x1, y1], [x2, y2]] = ends.map((end) => scope.metres(end).map(round));
      const box = [Math.min(x1, x2), Math.max(x1, x2), Math.min(y1, y2), Math.max(y1, y2)];
      if (kind) EDGES.forEach((edge, n) => (form[edge].value = box[n]));
    },
    ended: (dragged) => dragged && kind && form.requestSubmit(),
  });
}

// Returns the areas to draw, with the one in the making.
export function showAreas(current) {
  areas = current;
  if (listed !== (listed = JSON.stringify(areas))) {
    $("area-list").replaceChildren(...Object.entries(areas).flatMap(([name, boxes]) => boxes.map((box, n) => {
      const onclick = () => ask("/areas", { ...areas, [name]: boxes.toSpliced(n, 1) });
      const text = `${AREA_NAMES[name]}, ${box[2]} to ${box[3]} m ahead`;
      return make("button", { onclick, ariaLabel: `Delete: ${text}` }, `${text} ✕`);
    })));
  }
  return kind && typed().every(Number.isFinite) ? { ...areas, [kind]: [...areas[kind], typed()] } : areas;
}

$("add-bed").onclick = () => start("beds");
$("add-ignore").onclick = () => start("ignore");
form.onreset = () => start(null);
form.onsubmit = async (event) => {
  event.preventDefault();
  if (await ask("/areas", { ...areas, [kind]: [...areas[kind], typed()] })) form.reset();
};
