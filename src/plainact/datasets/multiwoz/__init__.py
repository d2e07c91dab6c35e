"""MultiWOZ: its readers, schema, download and scoring conventions."""
