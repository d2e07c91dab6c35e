"""The back ends of the model-played chats: ABCD's shop, and the Schema-Guided services."""

import json
import math
import random
import re

import plainact

FAQ_SUBJECTS = "boots", "jacket", "jeans", "shirt", "membership", "policy", "pricing", "timing"
FAQ_TOOLS = [*(f"search-{subject}" for subject in FAQ_SUBJECTS), "select-faq"]
RETURN_DAYS = {"gold": math.inf, "silver": 183, "bronze": 90, "guest": 30}
REFUSABLE_TOOLS = "update-order", "update-account", "offer-refund", "make-purchase", "promo-code"
CHANGE_TEMPLATES = {
    "record-reason": "A reason of {} has been recorded.",
    "enter-details": "Details of {} have been entered.",
    "offer-refund": "A refund has been made for the amount of {}.",
    "update-order": "Order has been updated with {}.",
    "update-account": "Account has been updated with {}.",
    "make-purchase": "A purchase of {} was made.",
    "notify-team": "The {} has been notified.",
}
DEFAULT_VALUES = {"notify-team": "team", "make-purchase": "the item"}
IDENTIFIER = re.compile(r"\S+@\S+|\(?\d{3}\)?[ -]\d{3}-\d{4}|\b(?=\w*\d)\w{5,}\b|\b[A-Z]{10}\b")


class MockBackend(plainact.Backend):
    """The back end of the logged `scenario`.

    Attributes:
        settings: By name, the JSON that the player has set.
        messages: The customer's.
        read_back: That of the call which the customer is confirming, or "".
        calls: Each call's name, arguments and result.
    """

    read_only_tools = ()

    def __init__(self, scenario):
        self.scenario, self.settings = scenario, {}
        self.messages, self.read_back, self.calls = [], "", []

    def call_tool(self, name, arguments, key):
        result = self.compute_result(name, arguments)
        self.calls.append((name, arguments, result))
        return result


class MockShop(MockBackend):
    """Returns the facts that the player has set, and refuses what the shop's policy forbids."""

    read_only_tools = (
        *("pull-up-account", "verify-identity", "validate-purchase", "ask-the-oracle"),
        *("subscription-status", "membership", "shipping-status", "search-faq", *FAQ_TOOLS),
        *("try-again", "log-out-in", "instructions"),
    )

    def compute_result(self, name, arguments):
        facts, setting = self.settings.get("facts", {}), self.settings.get(name, {})
        check_result = self.settings.get("ask-the-oracle", {"confirmed": True})
        reason = find_refusal(facts, check_result.get("confirmed", True))
        if reason and name in REFUSABLE_TOOLS:
            return {"success": False, "reason": reason}
        if name in CHANGE_TEMPLATES:  # the logged calls have no arguments
            quote = "you said" not in self.read_back and re.search(r'"(.*)"', self.read_back)
            value = quote[1] if quote else DEFAULT_VALUES.get(name, "your request")
            return CHANGE_TEMPLATES[name].format(value)
        if name in FAQ_TOOLS:
            return self.settings.get("faq", "Searching the FAQ pages ...")
        code = random.Random(self.scenario["id"]).randbytes(4).hex()
        match name:
            case "pull-up-account":
                return {"found": True}
            case "verify-identity" | "validate-purchase":
                identifiers = {*IDENTIFIER.findall("\n".join(self.messages))}
                is_verified = len(identifiers) >= (2 if name == "verify-identity" else 1)
                return {"verified": True, **setting} if is_verified else {"verified": False}
            case "membership" | "shipping-status":
                key = name.replace("-", "_")
                return {key: facts[key]} if key in facts else {"error": f"No {key} was set."}
            case "ask-the-oracle":
                return check_result
            case "subscription-status":
                return setting or "Querying the system for subscription status ..."
            case "search-faq":
                return "Searching the FAQ pages ..."
            case "make-password":
                return {"message": "A password has been generated.", "password": code}
            case "promo-code":
                message = "A promo code has been created."
                return {"message": message, "code": code.upper(), "discount": "20%"}
            case "send-link":
                return setting or "A link will be sent."
        return "Agent is looking for solutions ..."


def find_refusal(facts, is_confirmed):
    """Return why the policy forbids the request of `facts`, or None if it allows it."""
    level, status = facts.get("membership", "guest"), facts.get("shipping_status")
    is_shipped, is_senior = status not in (None, "order received"), level in ("gold", "silver")
    match facts.get("request"):
        case "return" if not (
            facts.get("days_since_purchase", 0) <= RETURN_DAYS[level]
            or facts.get("has_receipt")
            or (facts.get("has_packaging") and level != "guest")
        ):
            return f"The purchase is past the {RETURN_DAYS[level]}-day period, with no receipt."
        case "upgrade_shipping" | "delay_shipping" | "change_delivery_time" if is_shipped:
            return "The order has already shipped, so its delivery cannot be changed."
        case "order_payment_method" if status in ("out for delivery", "delivered"):
            return "This order has been charged. A new method applies only to future orders."
        case "add_item" if is_shipped and not is_senior:
            return "The order has already shipped, so nothing can be added to it."
        case "wrong_quantity" if not is_confirmed:
            return "Only the quantity that was ordered has been charged."
        case "cancel_item" | "wrong_quantity" as request if is_shipped and (
            level == "guest" or request == "wrong_quantity"
        ):
            return "The order has shipped. Please contact us for a return once it arrives."
        case "missing_package" if facts.get("days_waited", 7) < 7:
            return "A package is resent only after 7 days."
        case "missing_refund" if facts.get("days_waited", 7) < 7 and level != "gold":
            return "A refund can take 7 days to appear."
        case "unknown_fee" if not (is_confirmed or is_senior):
            return "The fee is valid."
        case "never_bought" if not is_confirmed and level != "gold":
            return "The charge is valid."
        case "promo_code" if not is_confirmed and level == "guest":
            return "The code has expired, and only members get a replacement."
        case "service_change" | "missing_credit" if not is_confirmed:
            return "The account shows no error."
        case "extension" if not (level == "gold" or (is_senior and facts.get("days_late", 1) <= 1)):
            return "This membership level does not allow an extension."
        case "dispute_bill" if not (
            is_confirmed or level == "gold" or (is_senior and facts.get("overcharge", 10) < 10)
        ):
            return "The bill is correct."
    return None


class MockServices(MockBackend):
    """Returns the records of the scenario's most similar logged call, with the live arguments."""

    read_only_tools = (
        *("CheckBalance", "FindApartment", "FindBus", "FindEvents", "FindProvider"),
        *("GetCarsAvailable", "GetEventDates", "SearchHotel"),
    )

    def compute_result(self, name, arguments):
        if name in self.settings:
            return self.settings[name]
        calls = [call for call in list_logged_calls(self.scenario) if call[0] == name and call[2]]
        if not calls:
            return [] if name in self.read_only_tools else [arguments]
        _, _, records = max(calls, key=lambda call: len(call[1].items() & arguments.items()))
        return [record | arguments for record in records]


def list_logged_calls(scenario):
    """Return the name, the arguments and the JSON result of each call of `scenario`."""
    messages = scenario["messages"]
    results = {item["tool_call_id"]: item["content"] for item in messages if item["role"] == "tool"}
    return [
        (function["name"], json.loads(function["arguments"]), json.loads(results[call["id"]]))
        for message in messages
        for call in message.get("tool_calls") or ()
        if (function := call["function"])
    ]
