"""Response generation: plan an action, sample wordings of it, and rerank them."""
