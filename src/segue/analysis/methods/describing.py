"""Descriptions as they are stored."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods.contract import Description, Method, Sound
from segue.errors import AudioError
from segue.track import Traits

# Once it has freed a large block, glibc keeps smaller ones for reuse (see mallopt(3)). Otherwise
# every temporary array gets fresh pages from the kernel, which adds half to the cost of a track.
np.empty(30 << 20, np.uint8)


class Packed(NamedTuple):
    summary: bytes
    detail: bytes | None
    traits: Traits | None = None


def describe(method: Method, sound: Sound) -> Packed:
    """Describe a sound. One value that is not finite would spoil the fit, so none gets past."""
    with np.errstate(all="ignore"):
        return _pack(method, method.describe(sound))


def by_descriptors(method: Method, packed: Packed) -> dict[str, Packed]:
    """Return a description and any that it contains, each under its method's descriptors."""
    if not method.contains:
        return {method.descriptors: packed}
    inner = _pack(method.contains, method.contained(unpack(method, *packed)))
    return {method.descriptors: packed} | by_descriptors(method.contains, inner)


def unpack(
    method: Method, summary: bytes, detail: bytes | None = None, traits: Traits | None = None
) -> Description:
    details = None if detail is None else np.frombuffer(detail, _stored(method))
    return Description(np.frombuffer(summary, _stored(method)), details, traits)


def unpack_summaries(method: Method, summaries: Sequence[bytes]) -> NDArray[Any]:
    """Return one row for each summary."""
    return np.frombuffer(b"".join(summaries), _stored(method)).reshape(len(summaries), -1)


def _pack(method: Method, description: Description) -> Packed:
    summary, detail, traits = description
    arrays = [a.astype(_stored(method)) for a in (summary, detail) if a is not None]
    if not all(np.isfinite(array).all() for array in arrays):
        raise AudioError("its analysis gave values that are not finite")
    return Packed(arrays[0].tobytes(), arrays[1].tobytes() if arrays[1:] else None, traits)


def _stored(method: Method) -> np.dtype[Any]:
    return np.dtype(method.dtype).newbyteorder("<")
