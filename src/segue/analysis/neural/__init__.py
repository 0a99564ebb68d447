"""The method that joins musicnn's embedding with `facets`, and hears vocals and words."""
