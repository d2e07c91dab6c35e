"""The commands, grouped by job. Each is a thin call of the Python API.

Typer prints a command's docstring as its help, so the docstring names arguments as the help does.
"""
