"""Check a folder of odd files under each method, against the result expected for each file.

KIT holds `music/` and `expected.json`: a list of objects with a `path`, an `expect` of track, cue,
refused or ignored, and the number of the `source` clip (for a cue, its `sources` and `audio`).
A file was read rightly if its nearest clip in CLIPS, named like 007.opus, is its own source.
"""

import argparse
import json
import tempfile
from pathlib import Path

from measure import print_header, print_row
from model import has_model, lend_model

import segue
from segue.analysis.methods import METHODS, method_named


def main():
    usable = [name for name in METHODS if has_model() or not method_named(name).needs_weights]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kit", type=Path)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--methods", nargs="+", default=usable, choices=METHODS)
    parser.add_argument("--library", help="keep the analysis here, for the next run")
    options = parser.parse_args()
    music, clips = options.kit.resolve() / "music", options.clips.resolve()
    cases = json.loads((options.kit / "expected.json").read_text())
    print_header("Method", "Right", "Wrong")
    with (
        tempfile.TemporaryDirectory() as folder,
        segue.Library(options.library or folder) as library,
    ):
        if has_model():
            lend_model(library.folder)
        for method in options.methods:
            failed = {failure.path for failure in library.add([clips, music], method).failures}
            wrong = [
                case["path"]
                for case in cases
                if not is_right(library, method, case, music, clips, failed)
            ]
            print_row(f"`{method}`", f"{len(cases) - len(wrong)} of {len(cases)}", ascii(wrong))


def is_right(library, method, case, music, clips, failed):
    path, files = music / case["path"], [music / name for name in case.get("audio", [case["path"]])]
    tracks = [t for t in library.tracks() if any(t.path.is_relative_to(file) for file in files)]
    if (path in failed) != (case["expect"] == "refused"):
        return False
    if case["expect"] in ("refused", "ignored"):
        return not tracks
    if not case.get("match", True):
        return len(tracks) == 1

    def nearest_clip(track):
        matches = library.similar(track, 100, method)
        return next(int(m.track.path.stem) for m in matches if m.track.path.parent == clips)

    return [nearest_clip(track) for track in tracks] == case.get("sources", [case["source"]])


if __name__ == "__main__":
    main()
