"""The authors' own release, and how the weights are taken out of it."""

from hashlib import sha256
from io import BytesIO
from zipfile import ZipFile

from segue.analysis.dsp.spectrum import Floats
from segue.analysis.musicnn.checkpoint import read_checkpoint

REQUIREMENT = "musicnn==0.1.0"
WHEEL = "musicnn-0.1.0-py3-none-any.whl"
WHEEL_BYTES = 29_292_476
WHEEL_SHA256 = "f38a4890c648c1ddbb141c5d96d2b0a8cfcd36746002d896989f7b88beb65cfa"

CREDIT = (
    "musicnn, by Jordi Pons and Xavier Serra. "
    "© 2019 Music Technology Group, Universitat Pompeu Fabra, under the ISC licence."
)

NETWORKS = ("MSD", "MTT")
"""Trained on the Million Song Dataset, and on MagnaTagATune."""


def is_genuine(wheel: bytes) -> bool:
    return sha256(wheel).hexdigest() == WHEEL_SHA256


def tensors_in(wheel: bytes) -> dict[str, dict[str, Floats]]:
    """Return each network's tensors, without the optimiser's state."""
    networks = {}
    with ZipFile(BytesIO(wheel)) as archive:
        for network in NETWORKS:
            index, data = (
                archive.read(f"musicnn/{network}_musicnn/.{part}")
                for part in ("index", "data-00000-of-00001")
            )
            tensors = read_checkpoint(index, data)
            networks[network] = {name: t for name, t in tensors.items() if name.count("/") == 1}
    return networks
