"""Covers for the tests."""

import io

import av
import numpy as np


def picture(colour, width=60, height=40):
    """Return a PNG."""
    frame = av.VideoFrame.from_ndarray(np.full((height, width, 3), colour, np.uint8), "rgb24")
    with av.open(data := io.BytesIO(), "w", format="image2pipe") as file:
        stream = file.add_stream("png", width=width, height=height, pix_fmt="rgb24")
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return data.getvalue()
