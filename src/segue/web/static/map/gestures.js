// From mouse, fingers and keys to what they mean on the map.

const CLICK_SLACK = 5;
const [MOUSE_REACH, FINGER_REACH] = [14, 28];
const KEY_STEP = 24;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/**
 * `on` has moved(), point(place, reach), pick(), hold(place, reach), find(), escape(), wantsLasso(),
 * trace(corners) and enclose(corners). A finger cannot hover, so its tap only holds a point.
 */
export function followGestures(canvas, camera, on) {
  const pointers = new Map();
  let [began, dragged, lasso, isTouch] = [null, false, null, false];
  const placeOf = (event) => [event.offsetX, event.offsetY];

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, (began = placeOf(event)));
    [dragged, isTouch] = [pointers.size > 1, event.pointerType === "touch"];
    lasso = !dragged && (event.shiftKey || on.wantsLasso()) ? [began] : null;
  };

  canvas.onpointermove = (event) => {
    const [place, before] = [placeOf(event), pointers.get(event.pointerId)];
    if (!before) return on.point(place, MOUSE_REACH);
    dragged ||= distance(place, began) > CLICK_SLACK;
    if (!dragged) return;
    pointers.set(event.pointerId, place);
    if (lasso) {
      if (distance(place, lasso.at(-1)) > CLICK_SLACK) lasso.push(place);
      return on.trace(lasso);
    }
    const other = [...pointers.values()].find((each) => each !== place);
    if (other) camera.zoomBy(distance(place, other) / (distance(before, other) || 1), other);
    else camera.pan([place[0] - before[0], place[1] - before[1]]);
    on.moved();
  };

  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    on.trace(null);
    if (event.type === "pointerup" && lasso && dragged) on.enclose(lasso);
  };

  canvas.onclick = () => {
    if (dragged || !began) return;
    if (isTouch) return on.hold(began, FINGER_REACH);
    on.point(began, MOUSE_REACH);
    on.pick();
  };

  canvas.onpointerleave = canvas.onblur = () => on.point([0, 0], 0);

  canvas.onwheel = (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as small steps of the wheel with Ctrl.
    const pace = event.deltaMode ? 0.06 : event.ctrlKey ? 0.01 : 0.002;
    camera.zoomBy(Math.exp(-pace * event.deltaY), placeOf(event));
    on.moved();
  };

  canvas.onkeydown = (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Escape") return on.escape();
    if (key.toLowerCase() === "f") {
      event.preventDefault();
      return on.find();
    }
    if (key in ARROWS) camera.pan(ARROWS[key].map((step) => step * KEY_STEP));
    else if (key in ZOOMS) camera.zoomBy(ZOOMS[key]);
    else if (key.toLowerCase() === "p") {
      const { width, height } = camera;
      on.enclose([
        [0, 0],
        [width, 0],
        [width, height],
        [0, height],
      ]);
    } else if (key !== "Enter") return;
    event.preventDefault();
    on.moved();
    on.point(camera.middle, Infinity);
    if (key === "Enter") on.pick();
  };
}
