"""Self-contained HTML pages: their renderer, markup, styles and scripts."""
