"""Code that is specific to one dataset."""
