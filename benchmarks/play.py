"""Play customers against the bot of a corpus with tools, in batches, with a mock back end.

Each input line is the number of a held-out scenario, which is also its chat, and then one of:

    /show                The logged conversation.
    /set NAME JSON       The result of the tool NAME, or ABCD's `facts` or `faq` article.
    Any other text       The customer's next message.

ABCD's `facts` need `membership` and `shipping_status`. `find_refusal` has their other keys.
A chat is replayed from its inputs, so no process stays running between batches.
"""

import json
import sys
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from common import parse_options
from mock_backends import MockServices, MockShop

import plainact

BACKENDS = {"abcd": MockShop, "sgd-tools": MockServices}


def format_scenario(scenario):
    lines = [f"id {scenario['id']}"]
    for message in scenario["messages"]:
        lines += (f"call: {call['function']}" for call in message.get("tool_calls") or ())
        if message["role"] != "tool" and message.get("content"):
            lines.append(f"{message['role']}: {message['content']}")
    return "\n".join(lines)


def replay_chat(model, backend, inputs):
    """Yield the transcript's lines for each of `inputs`."""
    timestamp = backend.scenario.get("created_at")
    chat = model.chat(backend, today=timestamp and datetime.fromisoformat(timestamp).date())
    for text in inputs:
        if text.startswith("/set "):
            _, name, content = text.split(" ", 2)
            backend.settings[name] = json.loads(content)
            yield [f"SET {name} {content}"]
            continue
        backend.messages.append(text)
        backend.calls.clear()
        reply = chat.say(text)
        confirmation = reply.pending_confirmation
        backend.read_back = confirmation.description if confirmation else ""
        yield [
            f"CUSTOMER: {text}",
            *(f"CALL {name} {values} -> {result}" for name, values, result in backend.calls),
            f"BOT: {reply.text}" + (f" <HANDOFF {reply.handoff}>" if reply.handoff else ""),
        ]


def main():
    options = parse_options(
        __doc__,
        ("corpus", {"choices": BACKENDS}),
        ("--chats", {"type": Path, "required": True, "help": "the directory of transcripts"}),
    )
    lines = (options.data / options.corpus / "eval.jsonl").read_text().splitlines()
    scenarios, inputs_by_chat = [*map(json.loads, lines)], defaultdict(list)
    for line in filter(str.strip, sys.stdin):
        number, text = line.strip().split(" ", 1)
        if text == "/show":
            print(f"## {number}", format_scenario(scenarios[int(number)]))
        else:
            inputs_by_chat[int(number)].append(text)
    if not inputs_by_chat:
        return
    model, backend_class = plainact.load(options.runs / options.corpus), BACKENDS[options.corpus]
    model.assistant.mark_read_only(backend_class.read_only_tools)
    options.chats.mkdir(parents=True, exist_ok=True)
    for number, new_inputs in inputs_by_chat.items():
        path = options.chats / f"{number}.json"
        inputs = (json.loads(path.read_text()) if path.exists() else []) + new_inputs
        turns = [*replay_chat(model, backend_class(scenarios[number]), inputs)]
        path.write_text(json.dumps(inputs))
        path.with_suffix(".txt").write_text("".join(f"{line}\n" for turn in turns for line in turn))
        for turn in turns[-len(new_inputs) :]:
            for line in turn[1:]:
                print(number, line)


if __name__ == "__main__":
    main()
