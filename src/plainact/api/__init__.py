"""The calls that users make: `train`, `load`, and the methods of a Model."""
