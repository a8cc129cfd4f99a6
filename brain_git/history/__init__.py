"""The brain's past and its other clones."""
