from types import SimpleNamespace

import pytest
from simulated_user import UserSimulator
from value_matching import is_value_stated

HOTEL = {
    "name": "north lodge",
    "area": "north",
    "stars": "4",
    "type": "hotel",
    "address": "4 st. mary's road",
    "phone": "01223464630",
    "postcode": "cb41da",
    "pricerange": "moderate",
    "parking": "no",
    "internet": "yes",
}
TRAIN = {"trainid": "tr1234", "leaveat": "09:00", "arriveby": "10:45", "duration": "5 minutes"}
MUSEUM = {"name": "quill museum", "area": "centre", "entrancefee": "free"}


@pytest.mark.parametrize(
    ("entity", "slot", "reply"),
    [
        (HOTEL, "stars", "It is a 4-star hotel."),
        (HOTEL, "stars", "It has a star rating of 4."),
        (HOTEL, "area", "North Lodge is in the north."),
        (HOTEL, "type", "It is a moderately priced hotel."),
        (HOTEL, "pricerange", "It is a moderately priced hotel."),
        (HOTEL, "address", "It is at 4 St. Mary's Road, CB4 1DA."),
        (HOTEL, "postcode", "It is at 4 St. Mary's Road, CB4 1DA."),
        (HOTEL, "phone", "I don't have the fee, but the number is 01223464630."),
        (HOTEL, "phone", "Contact number: 01223464630 is there anything else?"),
        (HOTEL, "parking", "It has wifi but no parking."),
        (HOTEL, "internet", "It has wifi and no parking."),
        (TRAIN, "trainid", "Would you like TR1234?"),
        (TRAIN, "leaveat", "How about TR1234, leaving at 09:00?"),
        (TRAIN, "arriveby", "It leaves at 09:00 and arrives by 10:45."),
        (MUSEUM, "entrancefee", "It is free to enter."),
    ],
)
def test_stated_value_is_accepted(entity, slot, reply):
    assert is_value_stated(reply, entity, slot)


@pytest.mark.parametrize(
    ("entity", "slot", "reply"),
    [
        (HOTEL, "stars", "The phone number is 01223464630."),
        (HOTEL, "stars", "It is at 4 St. Mary's Road."),
        (HOTEL, "stars", "I booked it for 4 people."),
        (HOTEL, "stars", "Would you like 4 stars?"),
        (HOTEL, "stars", "There are no 4 star hotels."),
        (HOTEL, "area", "I recommend North Lodge."),
        (HOTEL, "type", "The hotel is a guesthouse."),
        (HOTEL, "parking", "Another one has parking."),
        (HOTEL, "parking", "It has parking but no wifi."),
        (HOTEL, "internet", "Do you need wifi?"),
        (TRAIN | {"price": "35 pounds"}, "price", "It costs 3.5 pounds."),
        (TRAIN, "duration", "It takes 105 minutes."),
        (TRAIN, "leaveat", "It leaves at 08:00 and arrives by 09:00."),
        (MUSEUM, "entrancefee", "Feel free to call them."),
        (MUSEUM, "area", "Thank you for calling the TownInfo centre."),
    ],
)
def test_incidental_occurrence_is_rejected(entity, slot, reply):
    assert not is_value_stated(reply, entity, slot)


def test_value_stated_for_a_previous_entity_is_rejected():
    hotels = [HOTEL, HOTEL | {"name": "elm house"}]
    database = SimpleNamespace(tables={"hotel": hotels}, find_entities=lambda *_: hotels)
    echo_conversation = SimpleNamespace(say=lambda text: SimpleNamespace(text=text))
    user = UserSimulator(echo_conversation, database, None)
    user.domain, user.replies = "hotel", {"hotel": []}
    user.send_message("North Lodge has 4 stars.")
    assert user.was_informed("stars")
    user.send_message("I recommend Elm House.")
    assert not user.was_informed("stars")
