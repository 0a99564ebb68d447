// The map's tracks, and finding them by place.

export class Points {
  #indices;

  /** Read what /api/map/points sends with legends. */
  constructor(buffer) {
    const [length] = new Uint32Array(buffer, 0, 1);
    this.length = length;
    this.ids = new Uint32Array(buffer, 4, length);
    this.xy = new Float32Array(buffer, 4 + 4 * length, 2 * length);
    const legends = JSON.parse(new TextDecoder().decode(buffer.slice(4 + 15 * length)));
    /** By genre, energy and tempo: the kinds of track, and which of them each point is. */
    this.colourings = Object.fromEntries(
      Object.entries(legends).map(([name, legend], i) => [
        name,
        { name, legend, codes: new Uint8Array(buffer, 4 + (12 + i) * length, length) },
      ]),
    );
    this.#indices = new Map();
    this.ids.forEach((id, index) => this.#indices.set(id, index));
  }

  indexOf(id) {
    return this.#indices.get(id) ?? -1;
  }

  at(index) {
    return [this.xy[2 * index], this.xy[2 * index + 1]];
  }

  /** Whether this is an earlier map with tracks added or taken away, and not a new layout. */
  follows(earlier) {
    const index = this.ids.findIndex((id) => earlier.indexOf(id) >= 0);
    return index >= 0 && `${this.at(index)}` === `${earlier.at(earlier.indexOf(this.ids[index]))}`;
  }

  /** Return the lowest and the highest coordinate on axis 0 or 1. */
  extent(axis) {
    let [low, high] = this.length ? [Infinity, -Infinity] : [0, 0];
    for (let i = axis; i < this.xy.length; i += 2) {
      low = Math.min(low, this.xy[i]);
      high = Math.max(high, this.xy[i]);
    }
    return [low, high];
  }

  /** Return the index of the nearest point that is within reach and counts, or -1. */
  nearest([x, y], reach, counts) {
    const { xy } = this;
    let [best, least] = [-1, reach * reach];
    for (let i = 0; i < this.length; i++) {
      const square = (xy[2 * i] - x) ** 2 + (xy[2 * i + 1] - y) ** 2;
      if (square < least && counts(i)) [best, least] = [i, square];
    }
    return best;
  }

  /** Return the indices of the points in a polygon: those with an odd number of its edges beyond. */
  inside(polygon) {
    const { xy } = this;
    const odd = new Uint8Array(this.length);
    polygon.forEach(([x1, y1], corner) => {
      const [x2, y2] = polygon.at(corner - 1);
      const slope = (x2 - x1) / (y2 - y1);
      for (let i = 0; i < odd.length; i++) {
        const y = xy[2 * i + 1];
        if (y1 > y !== y2 > y && xy[2 * i] < x1 + slope * (y - y1)) odd[i] ^= 1;
      }
    });
    return [...odd.keys()].filter((index) => odd[index]);
  }
}
