"""Constrained types of configuration fields, which msgspec validates when it decodes them."""

from typing import Annotated

from msgspec import Meta

Probability = Annotated[float, Meta(ge=0, le=1)]
Fraction = Annotated[float, Meta(gt=0, le=1)]
NonNegativeFloat = Annotated[float, Meta(ge=0)]
PositiveFloat = Annotated[float, Meta(gt=0)]
LayerSize = Annotated[int, Meta(gt=0, le=4096)]
