"""A model as a whole: its settings, its training stages, its components and its directory."""
