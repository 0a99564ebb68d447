// The collection as a map.

import { get, latestOnly, post, request } from "../api.js";
import { $, capitalised, count, make } from "../dom.js";
import { Camera } from "../map/camera.js";
import { followGestures } from "../map/gestures.js";
import { genreColour, Painter } from "../map/painter.js";
import { Points } from "../map/points.js";
import { tell } from "../messages.js";
import { player } from "../player/player.js";
import { status } from "../status.js";
import { byline, lines } from "../tracks.js";
import { setDraft } from "./draft.js";

const MOST_LASSOED = 200;

const canvas = $("map");
const camera = new Camera();
const painter = new Painter(canvas, camera);
const scene = { points: null, genre: null, trail: [], playing: -1, hovered: -1, lasso: null };
const latest = latestOnly();
let [version, timer, frame, roamed] = [null, 0, 0, false];

export async function show() {
  clearTimeout(timer);
  if ($("map-view").hidden) return;
  const state = await get("map");
  if (state.version !== null && state.version !== version) {
    take(new Points(await (await request("GET", "map/points")).arrayBuffer()));
    version = state.version;
  }
  if ($("map-hint").textContent !== hint(state)) $("map-hint").textContent = hint(state);
  $("redraw").disabled = state.drawing || !(scene.points || state.error);
  $("map-frame").classList.toggle("drawing", state.drawing && !scene.points);
  clearTimeout(timer);
  timer = setTimeout(show, state.drawing ? 700 : 3000);
}

function hint({ drawing, error }) {
  if (error) return `The map could not be drawn. ${error}`;
  if (!scene.points) {
    return drawing
      ? "Drawing the map. For a large library that takes a minute or two."
      : "Add some music, and it will appear here.";
  }
  const tracks = count(scene.points.length, "track");
  return `${tracks}, each near those that it sounds like. ${drawing ? "Updating…" : "Pick one to play."}`;
}

function take(points) {
  Object.assign(scene, { points, genre: null, hovered: -1 });
  if (!roamed) camera.fit(points);
  const names = points.genreNames.map(capitalised);
  if (names.length && points.genres.includes(names.length)) names.push("Other");
  const buttons = names.map((name, genre) => {
    const button = make("button", { ariaPressed: false }, name);
    button.style.setProperty("--dot", `var(${genreColour(points, genre)})`);
    button.onclick = () => {
      scene.genre = scene.genre === genre ? null : genre;
      buttons.forEach((each, i) => (each.ariaPressed = i === scene.genre));
      repaint();
    };
    return button;
  });
  const key = make("span.quiet", { ariaHidden: true }, "○ played\u2003✕ skipped");
  $("legend").replaceChildren(...buttons, key);
  repaint();
}

function repaint() {
  frame ||= requestAnimationFrame(() => {
    frame = 0;
    if (!scene.points || $("map-view").hidden) return;
    scene.trail = player.source?.outlook?.trail ?? [];
    scene.playing = scene.points.indexOf(player.track?.id);
    painter.paint(scene);
  });
}

function hover(index) {
  if (index === scene.hovered) return;
  scene.hovered = index;
  canvas.classList.toggle("over", index >= 0);
  repaint();
  latest(index < 0 ? null : get(`tracks/${scene.points.ids[index]}`), (track) => {
    const tip = $("map-tip");
    tip.hidden = !track;
    if (!track) return;
    tip.replaceChildren(lines(track.title, byline(track), track.genre));
    const [x, y] = camera.toScreen(scene.points.at(index));
    const within = (value, most) => `${Math.max(8, Math.min(value, most - 8))}px`;
    const above = y - tip.offsetHeight - 16;
    tip.style.left = within(x - tip.offsetWidth / 2, camera.width - tip.offsetWidth);
    tip.style.top = within(above < 8 ? y + 16 : above, camera.height - tip.offsetHeight);
  });
}

function moved() {
  roamed = true;
  hover(-1);
  repaint();
}

async function enclose(corners) {
  const { points, genre } = scene;
  const indices = points?.inside(corners.map((corner) => camera.toMap(corner))) ?? [];
  const all = indices.filter((index) => genre === null || points.genres[index] === genre);
  if (!all.length) return tell("There is no track in there.");
  const length = Math.min(all.length, MOST_LASSOED);
  const tracks = Array.from(
    { length },
    (_, i) => points.ids[all[Math.floor((i * all.length) / length)]],
  );
  const playlist = await post("playlists/sort", { tracks });
  const sampled = `An even sample of the ${count(all.length, "track")} in that part of the map.`;
  setDraft({ ...playlist, notice: length < all.length ? sampled : playlist.notice, edited: true });
  $("lasso").ariaPressed = false;
  addEventListener("hashchange", () => $("built").scrollIntoView(), { once: true });
  location.hash = "playlist";
}

followGestures(canvas, camera, {
  moved,
  enclose,
  point: (place, reach) =>
    hover(scene.points?.nearest(camera.toMap(place), reach / camera.scale) ?? -1),
  pick: () =>
    scene.hovered >= 0 && player.startRadio({ seeds: [{ id: scene.points.ids[scene.hovered] }] }),
  wantsLasso: () => $("lasso").ariaPressed === "true",
  trace(lasso) {
    scene.lasso = lasso;
    repaint();
  },
});

new ResizeObserver(() => {
  Object.assign(camera, { width: canvas.clientWidth, height: canvas.clientHeight });
  repaint();
}).observe(canvas);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
player.addEventListener("change", repaint);
// Asking for the map starts the work on it, so that it is ready by the first look.
status.addEventListener("change", () => status.scan.new && get("map"));

for (const [id, factor] of [
  ["zoom-in", 1.6],
  ["zoom-out", 1 / 1.6],
]) {
  $(id).onclick = () => {
    camera.zoomBy(factor);
    moved();
  };
}
$("zoom-fit").onclick = () => {
  if (scene.points) camera.fit(scene.points);
  moved();
  roamed = false;
};
$("lasso").onclick = () => {
  $("lasso").ariaPressed = $("lasso").ariaPressed !== "true";
};
$("redraw").onclick = () => {
  roamed = false;
  return post("map/redraw").then(show);
};
