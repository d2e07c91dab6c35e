"""The subcommands of `edit MODEL`. Each finds the model directory in `context.obj`."""

from typing import Annotated, Literal

from typer import Argument, Context, Option, Typer

import plainact
from plainact.cli.commands.assistant_editing import assistant_group
from plainact.cli.console_format import remove_control_characters
from plainact.cli.parameters import ModelArgument

WordsArgument = Annotated[list[str], Argument(metavar="WORDS", help="Action words.")]
WholeFlag = Annotated[bool, Option("--whole", help="Only the action of exactly these words.")]
TopicFlag = Annotated[bool, Option("--topic", help="It is a topic, and not an action word.")]

edit_group = Typer(help="Edit the actions, topics, tools and replies of a model.")
edit_group.add_typer(assistant_group)


@edit_group.callback()
def select_model(context: Context, model_directory: ModelArgument) -> None:
    """Store `model_directory` in `context`. Loading it here would slow a subcommand's `--help`."""
    context.obj = model_directory


@edit_group.command("rename")
def rename_word(
    context: Context,
    word: Annotated[str, Argument(metavar="WORD", help="An action word or a topic.")],
    new_name: Annotated[str, Argument(metavar="NAME", help="Its new name.")],
    is_topic: TopicFlag = False,
) -> None:
    """Give WORD the new NAME."""
    plainact.load(context.obj).rename(word, new_name, topic=is_topic)


@edit_group.command("merge")
def merge_words(
    context: Context,
    words: WordsArgument,
    target_word: Annotated[str, Argument(metavar="INTO", help="The word that replaces them.")],
    is_topic: TopicFlag = False,
) -> None:
    """Join WORDS, or topics, into the last one named."""
    plainact.load(context.obj).merge(words, target_word, topic=is_topic)


@edit_group.command("define")
def define_name(
    context: Context,
    name: Annotated[str, Argument(metavar="NAME", help="The new action word or topic.")],
    examples: Annotated[
        list[str],
        Option(
            "--example",
            metavar="SENTENCE",
            help="What an agent says, or for a topic, a customer. Repeatable.",
        ),
    ],
    is_topic: TopicFlag = False,
) -> None:
    """Make an action or a topic from a few example sentences."""
    plainact.load(context.obj).define(name, examples, topic=is_topic)


@edit_group.command("forbid")
def forbid_action(context: Context, words: WordsArgument, whole: WholeFlag = False) -> None:
    """Never plan an action that holds WORDS."""
    plainact.load(context.obj).forbid(_split_words(words), whole=whole)


@edit_group.command("confirm")
def require_confirmation(context: Context, words: WordsArgument, whole: WholeFlag = False) -> None:
    """Have the back end confirm an action with WORDS.

    The bot takes such an action only once the back end has performed it.
    """
    plainact.load(context.obj).confirm(_split_words(words), whole=whole)


@edit_group.command("list")
def list_names(
    context: Context,
    kind: Annotated[
        Literal["actions", "steps", "topics"],
        Argument(metavar="KIND", help="actions (the bot's, commonest first), steps or topics."),
    ] = "actions",
) -> None:
    """Show the actions, their single steps, or the topics."""
    model = plainact.load(context.obj)
    lines = {
        "actions": map(" ".join, model.actions),
        "steps": model.steps,
        "topics": (f"{topic}: {' '.join(names)}" for topic, names in model.topics.items()),
    }[kind]
    print(*map(remove_control_characters, lines), sep="\n")


@edit_group.command("reset")
def reset_edits(context: Context) -> None:
    """Undo every edit."""
    plainact.load(context.obj).reset_edits()


def _split_words(arguments: list[str]) -> list[str]:
    """Return the words of `arguments`, one of which may be a quoted line of `edit list`."""
    return " ".join(arguments).split()
