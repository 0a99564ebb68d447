// Outlines on a grid of 24 units.

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  again: "M20 12a8 8 0 1 1-2.6-5.9L20 8.5M20 3.5v5h-5",
  ban: `${ring(12, 12, 8.5)}M6 6l12 12`,
  close: "M6 6l12 12M18 6L6 18",
  down: "M6 9l6 6 6-6",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  folder: "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  heart: "M12 20C5 15 3 12 3 9a4.6 4.6 0 0 1 9-1.3A4.6 4.6 0 0 1 21 9c0 3-2 6-9 11z",
  home: "M4 11l8-7 8 7M6 9.5V20h4.5v-6h3v6H18V9.5",
  info: `${ring(12, 12, 8.5)}M12 11v5M12 8v.01`,
  keyboard: "M3 6.5h18v11H3zM7 10.5h0M12 10.5h0M17 10.5h0M8 14h8",
  lasso: `M8.5 15.5C20 18 25 5 12.5 4 3 4 1 10 5 13.7${ring(6.5, 15, 2)}M6.5 17q0 3 3 4`,
  list: "M9 6h11M9 12h11M9 18h11M4.5 6h0M4.5 12h0M4.5 18h0",
  map: ring(6.5, 7, 2.5) + ring(17, 6, 1.5) + ring(16, 16, 3.5) + ring(6, 17.5, 1.5),
  minus: "M5 12h14",
  more: ring(5, 12, 0.6) + ring(12, 12, 0.6) + ring(19, 12, 0.6),
  note: `M9 17.5V6l11-2v11.5${ring(6.5, 17.5, 2.5)}${ring(17.5, 15.5, 2.5)}`,
  path: `${ring(5, 17, 2)}${ring(19, 7, 2)}M7 17c7 0 3-10 10-10`,
  pause: "M7 5h2.5v14H7zM14.5 5H17v14h-2.5z",
  play: "M8 5l11 7-11 7z",
  plus: "M5 12h14M12 5v14",
  power: "M12 3v8M7 6a8 8 0 1 0 10 0",
  person: `${ring(12, 8, 3.5)}M5 20a7 7 0 0 1 14 0`,
  phone: "M7 3h10v18H7zM11 18h2",
  radio: `${ring(12, 12, 1.5)}M8 8a5.6 5.6 0 0 0 0 8M16 8a5.6 5.6 0 0 1 0 8
    M5 5a10 10 0 0 0 0 14M19 5a10 10 0 0 1 0 14`,
  record: `${ring(12, 12, 8.5)}${ring(12, 12, 2)}`,
  search: `${ring(10.5, 10.5, 6.5)}M15.5 15.5L20 20`,
  skip: "M5 6l9 6-9 6zM18 6v12",
  trash: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
  tick: "M5 12.5l4.5 4.5L19 7.5",
  undo: "M8.5 4.5L4 9l4.5 4.5M4 9h10.5a5 5 0 0 1 0 10H10",
  up: "M6 15l6-6 6 6",
  volume: "M4 9.5h3.5L12 5.5v13l-4.5-4H4zM15.5 9a4 4 0 0 1 0 6M18 6a8 8 0 0 1 0 12",
};
const SVG = "http://www.w3.org/2000/svg";

/** Put an icon at the start of an element, in place of any that it has. */
export function setIcon(element, name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon", `icon-${name}`);
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  element.querySelector(":scope > .icon")?.remove();
  element.prepend(svg);
  return element;
}
