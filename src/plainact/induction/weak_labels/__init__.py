"""Weak action labels, from linear models of what users do around each agent turn.

Its modules import scikit-learn, which takes a second, so only training imports them.
"""
