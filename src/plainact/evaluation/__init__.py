"""Task success, BLEU, diversity and error attribution, with confidence intervals."""
