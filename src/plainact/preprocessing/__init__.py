"""From logged text to annotated turns: tokens, slot values, redaction and delexicalization."""
