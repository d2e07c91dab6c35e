import plainact


def test_transcript_skips_title_and_notes_and_joins_continuation_lines(tmp_path):
    (tmp_path / "a.txt").write_text(
        "Chat log\n[10:02] user: Hi\nTotal: 5\nNote: VIP\nAGENT (10:03): Hello"
    )
    (tmp_path / "README.txt").write_text("About these files")
    (dialogue,) = plainact.read(tmp_path).dialogues
    assert (dialogue.id, dialogue.turns[0].user, dialogue.turns[0].agent) == (
        "a",
        "Hi\nTotal: 5",
        "Hello",
    )
