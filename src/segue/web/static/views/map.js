// The collection as a map: #map, or #map/TRACK to show where one lies.

import { get } from "../api.js";
import { $, count } from "../dom.js";
import { Camera } from "../map/camera.js";
import { followFinder } from "../map/finder.js";
import { followMap } from "../map/following.js";
import { followGestures } from "../map/gestures.js";
import { showRow, showTip } from "../map/labels.js";
import { legend } from "../map/legend.js";
import { Painter } from "../map/painter.js";
import { tell } from "../messages.js";
import { player } from "../player/player.js";
import { status } from "../status.js";
import { draftOf } from "./playlist.js";

const MOST_LASSOED = 200;
/** A song that is found is shown among about so many. */
const AROUND_A_FIND = 300;

const canvas = $("map");
const camera = new Camera();
const painter = new Painter(canvas, camera);
const look = followMap(take);
let [points, hovered, held, lasso] = [null, -1, -1, null];
let [frame, roamed, wanted] = [0, false, null];

export async function show(argument) {
  wanted = argument && Number(argument);
  // Otherwise asking for the same song again would not change the address.
  if (argument) history.replaceState(null, "", "#map");
  await look();
  if (wanted && points) find(wanted);
}

function take(next) {
  const heldId = points?.ids[held];
  roamed &&= points !== null && next.follows(points);
  if (!roamed) camera.fit(next);
  hover(-1);
  [points, held] = [next, next.indexOf(heldId)];
  legend.take(points);
  if (held < 0) hold(-1);
  if (wanted) find(wanted);
}

function repaint() {
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    if (!points || $("map-view").hidden) return;
    const [trail, playing] = [player.session?.trail ?? [], points.indexOf(player.track?.id)];
    $("trail-key").hidden = trail.length < 2;
    painter.paint({ points, colours: legend.colours, trail, playing, hovered, held, lasso });
  });
}

const placeOf = (index) => camera.toScreen(points.at(index));

const nearest = (place, reach) =>
  points?.nearest(camera.toMap(place), reach / camera.scale, legend.counts) ?? -1;

const play = (id) => player.startRadio({ seeds: [{ id }], filters: legend.filters });

function hover(index) {
  if (index === hovered) return;
  hovered = index;
  canvas.classList.toggle("over", index >= 0);
  showTip(points.ids[index], index >= 0 && placeOf(index));
  repaint();
}

function hold(index) {
  const id = points?.ids[(held = index)];
  showRow(id, index >= 0 && placeOf(index)[1] > 0.65 * camera.height, () => play(id));
  repaint();
}

function find(id) {
  wanted = points ? null : id;
  if (!points) return;
  const index = points.indexOf(id);
  if (index < 0) return tell("That song is not on the map: it is missing, or only just added.");
  if (!legend.counts(index)) legend.clear();
  camera.goTo(points.at(index), Math.max(2, Math.sqrt(points.length / AROUND_A_FIND)));
  moved();
  hold(index);
  canvas.focus();
}

function moved() {
  roamed = true;
  hover(-1);
  repaint();
}

async function enclose(corners) {
  const indices = points?.inside(corners.map((corner) => camera.toMap(corner))) ?? [];
  const all = indices.filter(legend.counts);
  if (!all.length) return tell("There is no track in there.");
  const length = Math.min(all.length, MOST_LASSOED);
  const ids = Array.from(
    { length },
    (_, i) => points.ids[all[Math.floor((i * all.length) / length)]],
  );
  const sampled = `An even sample of the ${count(all.length, "track")} in that part of the map.`;
  $("lasso").ariaPressed = false;
  await draftOf(ids, {
    name: "From the map",
    sort: true,
    notice: length < all.length ? sampled : undefined,
  });
}

followFinder((track) => find(track.id));
followGestures(canvas, camera, {
  moved,
  enclose,
  point: (place, reach) => hover(nearest(place, reach)),
  pick() {
    hold(-1);
    if (hovered >= 0) play(points.ids[hovered]);
  },
  hold: (place, reach) => hold(nearest(place, reach)),
  find: () => $("find").focus(),
  escape: () => (held >= 0 ? hold(-1) : legend.clear()),
  wantsLasso: () => $("lasso").ariaPressed === "true",
  trace(corners) {
    lasso = corners;
    repaint();
  },
});

new ResizeObserver(() => {
  if (!canvas.clientWidth) return;
  Object.assign(camera, { width: canvas.clientWidth, height: canvas.clientHeight });
  repaint();
}).observe(canvas);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
player.addEventListener("change", repaint);
legend.addEventListener("change", () => {
  if (held >= 0 && !legend.counts(held)) hold(-1);
  repaint();
});
// Asking for the map starts the work on it, so that it is ready by the first look.
status.addEventListener("change", () => status.scan.new && get("map"));

function zoomBy(factor) {
  camera.zoomBy(factor);
  moved();
}

$("zoom-in").onclick = () => zoomBy(1.6);
$("zoom-out").onclick = () => zoomBy(1 / 1.6);
$("zoom-fit").onclick = () => {
  if (points) camera.fit(points);
  moved();
  roamed = false;
};
$("lasso").onclick = () => {
  $("lasso").ariaPressed = $("lasso").ariaPressed !== "true";
};
