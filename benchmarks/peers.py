"""The tools that Segue is compared with, each behind the same two functions."""

import os
import signal
import subprocess
import sys
from importlib.metadata import version

import bliss_audio
import numpy as np
import pymusly
import sonara
from model import has_model, weights

from segue.analysis.audio.files import open_audio
from segue.analysis.audio.sound import DecodedSound
from segue.analysis.dsp.linear import unit
from segue.analysis.facets.excerpts import excerpts
from segue.analysis.musicnn.network import Network, compressed, mel_power, patches
from segue.analysis.musicnn.weights import unpack


class Musly:
    """pymusly would start the ffmpeg program for each file, so it is fed decoded samples."""

    name = "Musly"

    def __init__(self):
        self.jukebox = pymusly.MuslyJukebox(method="timbre")

    def analyse(self, path):
        with open_audio(path) as decoder:
            samples = DecodedSound(decoder).read(max(0, decoder.duration / 2 - 15), 30, 22050)
        return self.jukebox.track_from_audiodata(samples.tolist())

    def distances(self, tracks):
        self.jukebox.set_style(tracks)
        known = list(zip(self.jukebox.add_tracks(tracks), tracks, strict=True))
        return np.array([self.jukebox.compute_similarity(seed, known) for seed in known])


class Musicnn:
    """The MSD network alone, by cosine, on the excerpts that Segue hears, at their own volume."""

    name = "musicnn"

    def __init__(self):
        self.network = Network(unpack(weights())["MSD"])

    def analyse(self, path):
        with open_audio(path) as decoder:
            heard = excerpts(DecodedSound(decoder))
        frames = np.concatenate([patches(compressed(mel_power(samples))) for samples in heard])
        return self.network(frames).embeddings.mean(axis=0)

    def distances(self, tracks):
        points = unit(np.array(tracks))
        return 1 - points @ points.T


class Bliss:
    name = f"bliss {version('bliss-audio')}"

    def __init__(self):
        self._tried = False

    def analyse(self, path):
        if not self._tried:
            trial = "import bliss_audio, sys; bliss_audio.Song(sys.argv[1])"
            if subprocess.run([sys.executable, "-c", trial, path]).returncode == -signal.SIGILL:
                raise SystemExit(f"{self.name} needs AVX-512. Install bliss-audio==0.1.11 instead.")
            self._tried = True
        return bliss_audio.Song(os.fspath(path)).analysis

    def distances(self, tracks):
        weights = np.ones(len(tracks[0]))
        if len(weights) == 23:  # From 0.2.0, bliss-rs weighs tempo and the 13 chroma values less.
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
            samples = DecodedSound(decoder).read(0, decoder.duration, 22050)
        return sonara.analyze_signal(samples, sr=22050, features=features)["embedding"]

    def distances(self, tracks):
        return np.array([[sonara.embedding_distance(a, b) for b in tracks] for a in tracks])


PEERS = {"musly": Musly, "bliss": Bliss, "sonara": Sonara}
if has_model():
    PEERS["musicnn"] = Musicnn
