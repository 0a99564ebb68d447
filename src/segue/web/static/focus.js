// Keeping the keyboard's place while a list is drawn again.

const CONTROLS = "button, a[href], input, select, summary";
const isUsable = (element) => !element.disabled && element.getClientRects().length > 0;
const usableIn = (element) => [...element.querySelectorAll(CONTROLS)].filter(isUsable);

// A click does not always leave the focus on its button.
let clicked = document.body;
addEventListener(
  "click",
  ({ target }) => target.closest("dialog") || (clicked = target.closest(CONTROLS) ?? document.body),
  true,
);

/** The control that the user is at. */
export const inUse = () =>
  document.activeElement === document.body ? clicked : document.activeElement;

/**
 * Note where `element` is, and return a function that focuses it, or the control that has taken
 * its place. From then on the place is held until the user moves on.
 */
export function markPlace(element) {
  const places = [];
  for (let parent = element.parentElement; parent; parent = parent.parentElement) {
    places.push([parent, usableIn(parent).indexOf(element)]);
  }

  function refocus() {
    const active = document.activeElement;
    if (active !== document.body && isUsable(active)) return;
    const successors = places.map(([parent, index]) => {
      const controls = usableIn(parent);
      return controls[index] ?? controls.at(-1);
    });
    (isUsable(element) ? element : successors.find(Boolean))?.focus({ preventScroll: true });
  }

  return () => {
    if (element === document.body) return;
    const observer = new MutationObserver(refocus);
    const changes = { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] };
    observer.observe(document.body, changes);
    for (const kind of ["keydown", "pointerdown"]) {
      addEventListener(kind, () => observer.disconnect(), { capture: true, once: true });
    }
    refocus();
  };
}

export const holdFocus = (element) => markPlace(element)();
