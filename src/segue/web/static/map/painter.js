// Drawing the map. The points are painted only when the view changes, and the marks over them.

const MOST_AS_CIRCLES = 3000;
const TURN = 2 * Math.PI;

export class Painter {
  #layer = document.createElement("canvas").getContext("2d");
  #image = null;
  #painted = [];
  #radius = 0;

  constructor(canvas, camera) {
    this.context = canvas.getContext("2d");
    this.camera = camera;
  }

  /** `scene` has the points and their colours, a trail, and what is playing, named or lassoed. */
  paint(scene) {
    const { context, camera } = this;
    this.ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [camera.width, camera.height].map((side) =>
      Math.round(side * this.ratio),
    );
    if (!width || !height) return;
    if (this.#image?.width !== width || this.#image.height !== height) {
      for (const { canvas } of [context, this.#layer]) Object.assign(canvas, { width, height });
      this.#image = new ImageData(width, height);
    }
    const style = getComputedStyle(context.canvas);
    this.colour = (name) => style.getPropertyValue(name).trim();
    const view = [scene.points, scene.colours, this.#image, camera.scale, ...camera.centre];
    view.push(this.colour("--text"));
    if (view.some((value, i) => value !== this.#painted[i])) this.#paintPoints(scene);
    this.#painted = view;
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    context.drawImage(this.#layer.canvas, 0, 0);
    context.scale(this.ratio, this.ratio);
    this.#paintMarks(scene);
  }

  #paintPoints({ points, colours: { codes, kinds } }) {
    const { camera, ratio } = this;
    const { width, height } = this.#image;
    const [left, top] = camera.toScreen([0, 0]).map((value) => value * ratio);
    const scale = camera.scale * ratio;
    const seen = new Float32Array(3 * points.length);
    let end = 0;
    for (let i = 0; i < points.length; i++) {
      const x = left + scale * points.xy[2 * i];
      const y = top + scale * points.xy[2 * i + 1];
      if (x < 0 || y < 0 || x >= width || y >= height) continue;
      seen[end++] = x;
      seen[end++] = y;
      seen[end++] = codes[i];
    }
    const room = Math.sqrt((camera.width * camera.height) / points.length);
    this.#radius = Math.min(7, Math.max(0.7, 0.115 * room) * Math.sqrt(camera.zoom));
    const inks = kinds.map(({ colour, isFaint }) => ({
      colour: this.colour(colour),
      alpha: isFaint ? 0.1 : 0.85,
    }));
    if (end / 3 > MOST_AS_CIRCLES) this.#stamp(seen.subarray(0, end), inks);
    else this.#circles(seen.subarray(0, end), inks);
  }

  #circles(seen, inks) {
    const layer = this.#layer;
    layer.clearRect(0, 0, layer.canvas.width, layer.canvas.height);
    for (let i = 0; i < seen.length; i += 3) {
      layer.fillStyle = inks[seen[i + 2]].colour;
      layer.globalAlpha = inks[seen[i + 2]].alpha;
      layer.beginPath();
      layer.arc(seen[i], seen[i + 1], this.#radius * this.ratio, 0, TURN);
      layer.fill();
    }
  }

  /** Write pixels straight into an image, which is many times quicker than a path for each. */
  #stamp(seen, inks) {
    const { width, data } = this.#image;
    const pixels = new Uint32Array(data.buffer).fill(0);
    const bytes = inks.flatMap(({ colour, alpha }) => [
      ...colour.match(/\w\w/g).map((pair) => parseInt(pair, 16)),
      255 * alpha,
    ]);
    const packed = new Uint32Array(Uint8Array.from(bytes).buffer);
    const radius = this.#radius * this.ratio;
    const reach = Math.floor(radius);
    const offsets = [];
    for (let y = -reach; y <= reach; y++) {
      for (let x = -reach; x <= reach; x++)
        if (Math.hypot(x, y) <= radius) offsets.push(y * width + x);
    }
    for (let i = 0; i < seen.length; i += 3) {
      const x = seen[i] | 0;
      if (x < reach || x + reach >= width) continue; // It would wrap round to the other edge.
      const centre = (seen[i + 1] | 0) * width + x;
      const ink = packed[seen[i + 2]];
      const faint = inks[seen[i + 2]].alpha < 0.5;
      for (const offset of offsets) {
        if (!(faint && pixels[centre + offset])) pixels[centre + offset] = ink;
      }
    }
    this.#layer.putImageData(this.#image, 0, 0);
  }

  #paintMarks({ points, trail, playing, hovered, held, lasso }) {
    const { context, camera } = this;
    const place = (index) => camera.toScreen(points.at(index));
    const steps = trail
      .map(({ track, verdict }) => ({ index: points.indexOf(track.id), verdict }))
      .filter(({ index }) => index >= 0);
    context.lineCap = context.lineJoin = "round";
    // The line joins what was heard. A skip is a dead end that branches off it.
    let from = null;
    for (const { index, verdict } of steps) {
      const skipped = verdict === "skipped";
      if (from)
        this.#stroke([from, place(index)], "--text", skipped ? 1 : 1.8, skipped ? [2, 5] : []);
      if (!skipped) from = place(index);
    }
    for (const { index, verdict } of steps) {
      if (verdict === "skipped") this.#cross(place(index));
      else this.#ring(place(index), this.#radius + 2.5, "--text", 1.8);
    }
    if (playing >= 0) {
      this.#ring(place(playing), this.#radius + 8, "--surface", 7);
      this.#ring(place(playing), this.#radius + 8, "--accent", 3.5);
    }
    if (hovered >= 0) this.#ring(place(hovered), this.#radius + 4, "--text", 2);
    if (held >= 0) {
      this.#ring(place(held), this.#radius + 13, "--surface", 7);
      this.#ring(place(held), this.#radius + 13, "--text", 3);
    }
    if (lasso) {
      this.#stroke([...lasso, lasso[0]], "--accent", 2, [6, 5]);
      context.fillStyle = `${this.colour("--accent")}22`;
      context.fill("evenodd");
    }
  }

  #cross([x, y]) {
    for (const [colour, width] of [
      ["--surface", 6],
      ["--text", 2.2],
    ]) {
      for (const rise of [5, -5])
        this.#stroke(
          [
            [x - 5, y - rise],
            [x + 5, y + rise],
          ],
          colour,
          width,
        );
    }
  }

  #ring([x, y], radius, colour, width) {
    this.#pen(colour, width, []).arc(x, y, radius, 0, TURN);
    this.context.stroke();
  }

  #stroke(corners, colour, width, dashes = []) {
    const pen = this.#pen(colour, width, dashes);
    for (const corner of corners) pen.lineTo(...corner);
    pen.stroke();
  }

  #pen(colour, lineWidth, dashes) {
    Object.assign(this.context, { strokeStyle: this.colour(colour), lineWidth });
    this.context.setLineDash(dashes);
    this.context.beginPath();
    return this.context;
  }
}
