// Downloading a list as a playlist file.

import { download } from "../api.js";
import { $ } from "../dom.js";
import { converse } from "../messages.js";

const dialog = $("download-dialog");
const { format, paths, here, there } = dialog.querySelector("form").elements;

export function offerDownload({ id, name }) {
  return converse(dialog, () => {
    const [extension, player] = format.value.split(" ");
    const [from, to] = [here.value.trim(), there.value.trim()];
    const style = { relative: { relative_to: from }, moved: { prefix: `${from}=${to}` } };
    const options = { format: extension, player, ...style[paths.value] };
    return download(`${name}.${extension}`, "POST", `playlists/${id}/export`, options);
  });
}

paths.onchange = () => {
  here.parentElement.hidden = here.disabled = !paths.value;
  there.parentElement.hidden = there.disabled = paths.value !== "moved";
};
