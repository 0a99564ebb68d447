// Word that something in the library has changed, for this tab and the browser's others.

const here = new EventTarget();
const tabs = new BroadcastChannel("segue changes");
const deliver = ({ kind, detail }) => here.dispatchEvent(new CustomEvent(kind, { detail }));
tabs.onmessage = ({ data }) => deliver(data);

/** `kind` is "bans", "plays", "history" (a verdict), "stations", or "playlist" with its id. */
export function announce(kind, detail) {
  deliver({ kind, detail });
  tabs.postMessage({ kind, detail });
}

export const onChange = (kind, act) => here.addEventListener(kind, ({ detail }) => act(detail));
