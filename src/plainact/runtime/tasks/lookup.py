"""Look up the entities of a frame, in the back end or else in the model's tables."""

from collections.abc import Mapping
from decimal import Decimal
from itertools import chain, islice, product

from plainact.ontology.comparison import parse_quantity, satisfies_constraint
from plainact.ontology.database import RowBitset
from plainact.ontology.schema import DONT_CARE, canonicalize_value
from plainact.runtime.backend import SlotValues
from plainact.runtime.gateway import BackendGateway
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.domains import TaskDomain
from plainact.runtime.tasks.frame import Frame

MAX_QUERIES = 12  # for one frame, whose alternatives multiply


class EntityLookup:
    """The lookups of one turn, in `gateway` or `catalog`. It is the planner's entity index too."""

    def __init__(self, catalog: TaskCatalog, gateway: BackendGateway) -> None:
        self.schema, self._database, self._gateway = catalog.schema, catalog.database, gateway
        self._cache: dict[object, list[SlotValues] | None] = {}
        self._row_indices: dict[str, int] = {}

    def find_matches(self, domain: TaskDomain, frame: Frame) -> list[SlotValues]:
        """Return the entities of `domain` that satisfy `frame`, best first."""
        values = {
            slot: options
            for slot, options in frame.values.items()
            if options != (DONT_CARE,) and slot not in frame.comparisons
        }
        entities, *other_results = (
            self._find_entities(domain, dict(zip(values, combination, strict=True)))
            for combination in islice(product(*values.values()), MAX_QUERIES)
        )
        if other_results:
            all_entities = chain(entities, *other_results)
            entities = [*{tuple(entity.items()): entity for entity in all_entities}.values()]
        if frame.excluded_values or frame.comparisons:
            entities = [entity for entity in entities if _is_acceptable(entity, frame)]
        for slot, comparisons in frame.comparisons.items():
            _sort_by_distance(entities, slot, next(iter(comparisons)))
        if frame.ordering:
            slot, is_descending = frame.ordering
            entities = [entity for entity in entities if parse_quantity(entity.get(slot, ""))]
            entities.sort(key=lambda entity: _get_amount(entity[slot]), reverse=is_descending)
        if preferences := frame.preferences.items():
            entities.sort(key=lambda entity: not preferences <= entity.items())
        return entities

    def match_rows(self, domain: str, constraints: Mapping[str, str]) -> RowBitset:
        """Return the entities of `domain` that satisfy `constraints`, to count and compare them."""
        if (entities := self._query_backend(domain, constraints)) is None:
            return self._database.match_rows(domain, constraints)
        indices = self._row_indices
        row_indices = {indices.setdefault(repr(entity), len(indices)) for entity in entities}
        return sum(1 << index for index in row_indices)

    def _find_entities(self, domain: TaskDomain, constraints: SlotValues) -> list[SlotValues]:
        if (entities := self._query_backend(domain.name, constraints)) is not None:
            return [*entities]
        entities = [*self._database.find_entities(domain.name, constraints)]
        for slot, value in constraints.items():
            comparison = self.schema.get_slot(slot).match
            if comparison == "fuzzy":
                key, cells = canonicalize_value(value), {item.get(slot, "") for item in entities}
                if exact_cells := {cell for cell in cells if canonicalize_value(cell) == key}:
                    entities = [entity for entity in entities if entity.get(slot) in exact_cells]
                elif slot != domain.key:  # the cell "indian" does not satisfy "south indian"
                    entities = [item for item in entities if f" {item[slot]} " not in f" {value} "]
            elif comparison != "equal":
                _sort_by_distance(entities, slot, value)
        return entities

    def _query_backend(self, domain: str, constraints: SlotValues) -> list[SlotValues] | None:
        query = {slot: value for slot, value in constraints.items() if value != DONT_CARE}
        if (cache_key := (domain, frozenset(query.items()))) not in self._cache:
            self._cache[cache_key] = self._gateway.find_entities(domain, query)
        return self._cache[cache_key]


def _is_acceptable(entity: SlotValues, frame: Frame) -> bool:
    is_excluded = any(
        satisfies_constraint(entity.get(slot, ""), value)
        for slot, values in frame.excluded_values.items()
        for value in values
    )
    return not is_excluded and all(
        satisfies_constraint(entity.get(slot, ""), bound, comparison)
        for slot, comparisons in frame.comparisons.items()
        for bound, comparison in comparisons.items()
        if slot in frame.values
    )


def _sort_by_distance(entities: list[SlotValues], slot: str, bound: str) -> None:
    """Put first those of `entities` whose `slot` is nearest to `bound`."""
    amount = _get_amount(bound)
    entities.sort(key=lambda entity: abs(_get_amount(entity.get(slot, "")) - amount))


def _get_amount(value: str) -> Decimal:
    quantity = parse_quantity(value)
    return quantity.amount if quantity else Decimal()
