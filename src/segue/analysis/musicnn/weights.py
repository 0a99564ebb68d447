"""The networks' weights: read from the authors' release, and packed as one string of bytes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from hashlib import sha256
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np

from segue.analysis.methods import Floats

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

_HASH_BYTES = sha256().digest_size

# A checkpoint's index: the size of its footer, field numbers, and the code of a type.
_FOOTER_BYTES = 48
_TYPE, _SHAPE, _OFFSET = 1, 2, 4
_DIMENSION, _SIZE = 2, 1
_FLOAT32 = 1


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
            tensors = _read_checkpoint(index, data)
            networks[network] = {name: t for name, t in tensors.items() if name.count("/") == 1}
    return networks


def pack(networks: Mapping[str, Mapping[str, Floats]]) -> bytes:
    """Return what is kept and handed to workers: a NumPy archive, followed by its own SHA-256."""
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


def _read_checkpoint(index: bytes, data: bytes) -> dict[str, Floats]:
    """Return the float32 tensors of a TensorFlow checkpoint by name, without TensorFlow.

    A checkpoint is a data file of raw tensors, and an index. The index is an uncompressed LevelDB
    table from each tensor's name to a protocol buffer (`BundleEntryProto`) that says where it lies.
    Nothing is checked here: only a checkpoint whose hash is known to be right is read.
    """
    footer = BytesIO(index[-_FOOTER_BYTES:])
    _block(index, footer)  # The table's metadata.
    tensors = {}
    for _, place in _entries(_block(index, footer)):
        for name, entry in _entries(_block(index, BytesIO(place))):
            fields = _fields(entry)
            if name and fields[_TYPE] == [_FLOAT32]:  # The entry without a name is a header.
                shape = [_fields(d)[_SIZE][0] for d in _fields(fields[_SHAPE][0])[_DIMENSION]]
                [offset] = fields[_OFFSET] or [0]
                values = np.frombuffer(data, "<f4", math.prod(shape), offset)
                tensors[name.decode()] = values.reshape(shape)
    return tensors


def _block(table: bytes, place: BytesIO) -> bytes:
    """Return the entries of a block, without the list of restart points that ends it."""
    start, size = _varint(place), _varint(place)
    block = table[start : start + size]
    return block[: -4 * (1 + int.from_bytes(block[-4:], "little"))]


def _entries(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield keys and values. A key is stored without what it shares with the one before."""
    stream, key = BytesIO(block), b""
    while stream.tell() < len(block):
        shared, own, size = _varint(stream), _varint(stream), _varint(stream)
        key = key[:shared] + stream.read(own)
        yield key, stream.read(size)


def _fields(message: bytes) -> dict[int, list[Any]]:
    """Return a protocol buffer's values by field number."""
    stream, fields = BytesIO(message), defaultdict[int, list[Any]](list)
    while stream.tell() < len(message):
        number, kind = divmod(_varint(stream), 8)
        # The wire types here are 0, a number; 2, a length and its bytes; and 5, four bytes.
        value = 4 if kind == 5 else _varint(stream)
        fields[number].append(stream.read(value) if kind else value)
    return fields


def _varint(stream: BytesIO) -> int:
    [byte] = stream.read(1)
    return byte if byte < 128 else byte - 128 + (_varint(stream) << 7)
