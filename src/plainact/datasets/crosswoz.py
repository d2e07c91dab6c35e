"""Adapt the entity tables that CrossWOZ is distributed with."""

from collections.abc import Mapping

from plainact.data.options import Records

CROSSWOZ_NAME = "crosswoz"
# Its files are named in English and its domains in Chinese. Its taxi table is only a template.
_DOMAINS_BY_FILE = {"attraction": "景点", "restaurant": "餐馆", "hotel": "酒店", "metro": "地铁"}
_NAME_COLUMN = "名称"


def convert_crosswoz_tables(tables: Mapping[str, Records]) -> dict[str, Records]:
    """Return `tables` under the states' domain names, with the name column first.

    Schema inference takes the first column as the key when no column is called "name".
    """
    return {
        _DOMAINS_BY_FILE[file_domain]: [{_NAME_COLUMN: "", **record} for record in records]
        for file_domain, records in tables.items()
        if file_domain in _DOMAINS_BY_FILE
    }
