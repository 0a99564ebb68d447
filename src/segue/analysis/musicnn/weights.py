"""The networks' tensors as one string of bytes, which is what is kept and handed to workers.

It is a NumPy archive, followed by its own SHA-256.
"""

from collections import defaultdict
from collections.abc import Mapping
from hashlib import sha256
from io import BytesIO

import numpy as np

from segue.analysis.dsp.spectrum import Floats

_HASH_BYTES = sha256().digest_size


def pack(networks: Mapping[str, Mapping[str, Floats]]) -> bytes:
    arrays = {
        f"{network}/{name}": tensor
        for network, tensors in networks.items()
        for name, tensor in tensors.items()
    }
    np.savez(archive := BytesIO(), allow_pickle=False, **arrays)
    return archive.getvalue() + sha256(archive.getvalue()).digest()


def is_whole(weights: bytes) -> bool:
    return sha256(weights[:-_HASH_BYTES]).digest() == weights[-_HASH_BYTES:]


def unpack(weights: bytes) -> dict[str, dict[str, Floats]]:
    networks: dict[str, dict[str, Floats]] = defaultdict(dict)
    for key, tensor in np.load(BytesIO(weights[:-_HASH_BYTES])).items():
        network, name = key.split("/", 1)
        networks[network][name] = tensor
    return dict(networks)
