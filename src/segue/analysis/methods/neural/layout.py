"""A summary is that of `facets`, followed by the embedding. The detail is that of `facets`."""

from segue.analysis.methods.contract import Description

EMBEDDING = 200


def facets_part(description: Description) -> Description:
    return description._replace(summary=description.summary[:-EMBEDDING])
