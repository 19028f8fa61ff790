"""Models on tables. `model` says what a kind of model is, and `kinds` lists them.

Predicting needs NumPy alone, so scikit-learn and SciPy are imported where a fit calls them.
"""
