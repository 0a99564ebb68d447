// The token lives in this origin's storage. A cookie would also go to the host's other ports.

const STORED = "keys";

const given = document.querySelector("meta[name=keys]")?.dataset;
// The time makes it a change, of which other tabs hear.
if (given) localStorage.setItem(STORED, JSON.stringify({ ...given, time: Date.now() }));

const byLink = new URLSearchParams(location.search).has("token");
document.getElementById("stale-link").hidden = !byLink || Boolean(given);
history.replaceState(null, "", `/${location.hash}`);

const stored = localStorage.getItem(STORED);
export const keys = JSON.parse(stored) ?? (await signedOut());

/** Say how to sign in, and start afresh once another tab has. The promise never settles. */
export function signedOut() {
  if (localStorage.getItem(STORED) !== stored) location.reload();
  for (const audio of document.querySelectorAll("audio")) audio.pause();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.body.classList.add("signed-out");
  addEventListener("storage", ({ key }) => key === STORED && location.reload());
  return new Promise(() => {});
}
