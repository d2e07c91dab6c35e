"""What a dialogue is about: slots, belief states, dialogue acts and entity tables."""
