"""Per-language data: one package for each language code, and one module for each purpose."""
