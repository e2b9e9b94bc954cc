"""Sonde's speed and accuracy targets, each beside its peer in the same run."""
