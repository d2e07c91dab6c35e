from datetime import date

import pytest
from helpers import FIXTURES_DIRECTORY
from msgspec.structs import replace

import plainact
from plainact.datasets.multiwoz.schema import load_multiwoz_schema
from plainact.preprocessing.lexicon import build_lexicon
from plainact.runtime.planner import ModelResources
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.policy import TaskPolicy

WEDNESDAY = date(2027, 3, 3)


def parse_table(text):
    header, *rows = (line.strip().split(",") for line in text.strip().splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


TOWN_TABLES = {
    "restaurant": parse_table("""
        name,food,area,pricerange,phone
        saffron door,indian,centre,cheap,01632960001
        trattoria uno,italian,centre,expensive,01632960002
        cafe olive,lebanese,north,moderate,01632960003
    """),
    "hotel": parse_table("""
        name,type,area,stars,parking,phone
        birch lodge,guesthouse,north,4,no,01632960004
        copper arms,hotel,north,3,yes,01632960005
    """),
    "attraction": parse_table("""
        name,type,area,entrancefee
        clock museum,museum,centre,5 pounds
        willow green,park,centre,?
    """),
    "train": parse_table("""
        trainid,departure,destination,day,leaveat,arriveby,price
        tr1000,ely,cambridge,monday,09:35,09:52,4.40 pounds
        tr2000,ely,cambridge,monday,11:35,11:52,4.40 pounds
        tr3000,cambridge,ely,monday,17:50,18:07,4.40 pounds
    """),
}


@pytest.fixture(scope="session")
def class_model():
    return plainact.load(FIXTURES_DIRECTORY / "format-2-grounded")


@pytest.fixture(scope="session")
def create_chat_factory(class_model):
    """Return a function that gives the class model's networks another schema and other tables."""

    def create_factory(schema, tables):
        lexicon = build_lexicon(schema, tables, [])
        config = replace(class_model.components.config, schema=schema, tables=tables)
        catalog = TaskCatalog(replace(config, lexicon=lexicon))
        resources = ModelResources(class_model._engine, lambda: class_model.overrides)
        return lambda backend=None: plainact.Conversation(
            TaskPolicy(resources, catalog), backend, today=WEDNESDAY
        )

    return create_factory


@pytest.fixture(scope="session")
def start_town_chat(create_chat_factory):
    return create_chat_factory(load_multiwoz_schema(), TOWN_TABLES)
