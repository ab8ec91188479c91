"""Explanatory models: a formula in lme4's notation and a DataFrame → `lltm.crossed` → tables."""
