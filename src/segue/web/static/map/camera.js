// Which part of the map is in view. Screen places are CSS pixels from the canvas's corner.

const MARGIN = 24;
const [LEAST_ZOOM, MOST_ZOOM] = [0.6, 400];

export class Camera {
  width = 1;
  height = 1;
  centre = [0, 0];
  zoom = 1;
  #span = [1, 1];

  get scale() {
    const room = [this.width, this.height].map((side) => Math.max(1, side - 2 * MARGIN));
    return this.zoom * Math.min(room[0] / this.#span[0], room[1] / this.#span[1]);
  }

  get middle() {
    return [this.width / 2, this.height / 2];
  }

  fit(points) {
    const extents = [points.extent(0), points.extent(1)];
    this.centre = extents.map(([low, high]) => (low + high) / 2);
    this.#span = extents.map(([low, high]) => high - low || 1);
    this.zoom = 1;
  }

  /** Bring a place to the middle, at no less than this zoom. */
  goTo(place, zoom) {
    this.centre = place;
    this.zoom = Math.max(this.zoom, zoom);
  }

  toScreen(place) {
    return place.map((value, axis) => (value - this.centre[axis]) * this.scale + this.middle[axis]);
  }

  toMap(place) {
    return place.map((value, axis) => (value - this.middle[axis]) / this.scale + this.centre[axis]);
  }

  pan(shift) {
    this.centre = this.centre.map((value, axis) => value - shift[axis] / this.scale);
  }

  /** Zoom, and keep what lies at a place on the screen where it is. */
  zoomBy(factor, place = this.middle) {
    const held = this.toMap(place);
    this.zoom = Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, this.zoom * factor));
    this.pan(this.toScreen(held).map((value, axis) => place[axis] - value));
  }
}
