// A double click acts once. By its second half another track or row may lie under the pointer.

const TAP_MILLISECONDS = 350;
const TAP_PIXELS = 24;
let lastTap = null;

/** Safari counts clicks but not taps. */
function isSecondTap(tap) {
  const isSecond =
    lastTap !== null &&
    tap.timeStamp - lastTap.timeStamp < TAP_MILLISECONDS &&
    Math.hypot(tap.clientX - lastTap.clientX, tap.clientY - lastTap.clientY) < TAP_PIXELS;
  lastTap = isSecond ? null : tap;
  return isSecond;
}

let isTouch = false;
addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"), true);

addEventListener(
  "click",
  (event) => {
    // A key's click has the count 0. What is safe to do twice, such as zooming, has data-repeats.
    if (!event.detail || !event.target.closest("button, a, canvas")) return;
    const isSecond = isTouch ? isSecondTap(event) : event.detail % 2 === 0;
    if (!isSecond || event.target.closest("[data-repeats]")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  true,
);
