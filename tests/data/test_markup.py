import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainact.data.markup import strip_markup


@pytest.mark.parametrize(
    "text",
    [
        "Use <name> or <kim@example.com>, if 2 < 3 & 4 > 1.",
        "2 * 3 * 4, card **** **** 1234, user mia_li_3668",
        "https://example.com/?a=1&copy=2",
        "From: London\nTo: Paris\nDate: Monday",
        "Options:\n- one\n- two",
        "I see.\nThanks,\nbut the lamp is still broken today.",
        "Hello.\nThanks, that is all.",
        "I tried twice.\nOn Monday it failed:\nthe screen was black",
    ],
)
def test_plain_text_is_unchanged(text):
    assert strip_markup(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>One</p><p>two<br>three &amp; <b>four</b></p>", "One\ntwo\nthree & four"),
        ("<style>p {color: red}</style><div>Yes</div>", "Yes"),
        ('Yes<div class="gmail_quote">On Monday<blockquote>No</blockquote></div>', "Yes"),
        ("<@U1> see <https://example.com|the page> &gt; Help", "see the page > Help"),
        (
            "## Plans\n1. **Mini**: [terms](https://example.com)\n2. `Maxi`",
            "Plans\n1. Mini: terms\n2. Maxi",
        ),
        ("Yes.\n\nAm 2. Mai schrieb Kim <kim@example.com>:\n> Geht es?", "Yes."),
        (
            "Hi.\nOn Monday, Kim wrote:\n> Which one?\nThe red one.\n> When?\nToday.",
            "Hi.\nThe red one.\nToday.",
        ),
        ("Yes.\n\nFrom: Kim <kim@example.com>\nSent: Monday\nTo: Shop\n\nNo.", "Yes."),
        ("Yes.\n-----Original Message-----\nNo.", "Yes."),
        ("Yes.\n\nBest regards,\nKim Lee\nAcme Ltd.", "Yes."),
        ("Yes.\nSent from my iPhone", "Yes."),
        ("Yes.\n\nThis email and any attachments are confidential.", "Yes."),
    ],
)
def test_markup_quotes_and_signatures_are_removed(text, expected):
    assert strip_markup(text).strip() == expected


@given(
    st.lists(
        st.sampled_from(
            [
                "<p>",
                "</div>",
                '<div class="quote">',
                "**",
                "`",
                "\n",
                "> ",
                "-- ",
                "On a wrote:",
                "&#0;",
                " ",
            ]
        )
    )
)
def test_leading_words_survive_any_markup(pieces):
    assert strip_markup(f"Hello there\n\n{''.join(pieces)}").startswith("Hello there")
