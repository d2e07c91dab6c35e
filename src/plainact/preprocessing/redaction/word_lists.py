"""Word lists that come with libraries, in lower case without accents. Nothing is downloaded."""

import importlib
import pkgutil
from collections.abc import Collection, Iterable
from datetime import date
from functools import cache
from typing import NamedTuple

from icu4py.messageformat import MessageFormat

from plainact.preprocessing.segmentation import fold_accents


class NameLists(NamedTuple):
    """The given names and the surnames of some locales."""

    given_names: frozenset[str]
    surnames: frozenset[str]


def load_names(*locale_prefixes: str) -> NameLists:
    """Return Faker's names of the locales that have one of `locale_prefixes`, such as "es"."""
    locales = [
        names for locale, names in _load_all_names().items() if locale.startswith(locale_prefixes)
    ]
    return NameLists(
        frozenset[str]().union(*(names.given_names for names in locales)),
        frozenset[str]().union(*(names.surnames for names in locales)),
    )


def list_month_names(language: str) -> set[str]:
    """Return the full, abbreviated and inflected names of the months in `language`."""
    dates = [date(2001, month, 1) for month in range(1, 13)]
    styles = ("date,::MMMM", "date,::MMM", "date,::dMMMM")
    return {name for style in styles for name in _format_values(language, style, dates)}


def list_weekday_names(language: str) -> set[str]:
    """Return the names of the days of the week in `language`."""
    return _format_values(language, "date,::EEEE", [date(2001, 1, day) for day in range(1, 8)])


def spell_numbers(language: str, numbers: Iterable[int]) -> set[str]:
    """Return the longest word of each of `numbers` as `language` spells it out."""
    return _format_values(language, "spellout", numbers)


def _format_values(language: str, style: str, values: Iterable[int | date]) -> set[str]:
    """Return the longest word of each of `values` as ICU formats it in `style`."""
    message_format = MessageFormat(f"{{value,{style}}}", language)
    words = set()
    for value in values:
        text = message_format.format({"value": value}).replace("\N{SOFT HYPHEN}", "").lower()
        parts = fold_accents(text).replace("-", " ").replace("\N{ZERO WIDTH SPACE}", " ").split()
        words.add(max((part.rstrip(".") for part in parts), key=len))
    return {word for word in words if not any(map(str.isdigit, word))}


@cache
def _load_all_names() -> dict[str, NameLists]:
    from faker.providers import person  # a slow import, which public corpora do not need

    def fold_names(provider: type, attribute: str) -> frozenset[str]:
        # Locales have different lists: `first_names`, `first_names_female`, `male_last_names`.
        lists = [value for name, value in vars(provider).items() if attribute in name]
        names = [name for names in lists if isinstance(names, Collection) for name in names]
        return frozenset(fold_accents(" ".join(names)).lower().split())

    providers = {
        module.name: importlib.import_module(f"{person.__name__}.{module.name}").Provider
        for module in pkgutil.iter_modules(person.__path__)
    }
    return {
        locale: NameLists(fold_names(provider, "first_names"), fold_names(provider, "last_names"))
        for locale, provider in providers.items()
    }
