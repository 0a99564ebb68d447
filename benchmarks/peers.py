"""The tools that Segue is compared with, each behind the same two functions."""

import os

import bliss_audio
import numpy as np
import pymusly
import sonara

from segue.audio.files import open_audio
from segue.audio.recording import Recording


class Musly:
    """pymusly would start the ffmpeg program for each file, so it is fed decoded samples."""

    name = "Musly"

    def __init__(self):
        self.jukebox = pymusly.MuslyJukebox(method="timbre")

    def analyse(self, path):
        with open_audio(path) as decoder:
            samples = Recording(decoder).read(max(0, decoder.duration / 2 - 15), 30, 22050)
        return self.jukebox.track_from_audiodata(samples.tolist())

    def distances(self, tracks):
        self.jukebox.set_style(tracks)
        known = list(zip(self.jukebox.add_tracks(tracks), tracks, strict=True))
        return np.array([self.jukebox.compute_similarity(seed, known) for seed in known])


class Bliss:
    name = "bliss"

    def analyse(self, path):
        return bliss_audio.Song(os.fspath(path)).analysis

    def distances(self, tracks):
        # The weights of bliss-rs: less for tempo, and for the 13 chroma values.
        weights = np.ones(len(tracks[0]))
        weights[0], weights[-13:] = 0.25, 3 / 13
        vectors = np.array(tracks)
        return np.array([np.sqrt((vectors - vector) ** 2 @ weights) for vector in vectors])


class Sonara:
    name = "sonara"

    def analyse(self, path):
        features = ["embedding"]
        if path.suffix != ".opus":
            return sonara.analyze_file(os.fspath(path), features=features)["embedding"]
        with open_audio(path) as decoder:  # sonara has no decoder for Opus.
            samples = Recording(decoder).read(0, decoder.duration, 22050)
        return sonara.analyze_signal(samples, sr=22050, features=features)["embedding"]

    def distances(self, tracks):
        return np.array([[sonara.embedding_distance(a, b) for b in tracks] for a in tracks])


PEERS = (Musly, Bliss, Sonara)
