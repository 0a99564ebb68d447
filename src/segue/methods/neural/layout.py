"""Where the network's part lies in a description: at the end, after all that `facets` stores."""

import numpy as np

from segue.methods.contract import Description
from segue.track import Traits

EMBEDDING = 200
CONTRASTS = 3


def joined(facets: Description, style: Description) -> Description:
    details = [part.detail for part in (facets, style) if part.detail is not None]
    pairs = zip(facets.traits or Traits(), style.traits or Traits(), strict=True)
    return Description(
        np.concatenate([facets.summary, style.summary], dtype=facets.summary.dtype),
        np.concatenate(details, dtype=facets.summary.dtype),
        Traits._make(first if second is None else second for first, second in pairs),
    )


def split(description: Description) -> tuple[Description, Description]:
    """Return the part of `facets`, with all the traits, and the network's."""
    summary, detail, traits = description
    cut = -CONTRASTS * EMBEDDING
    details = (None, None) if detail is None else (detail[:cut], detail[cut:])
    return (
        Description(summary[:-EMBEDDING], details[0], traits),
        Description(summary[-EMBEDDING:], details[1]),
    )
