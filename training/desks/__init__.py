"""Model-written desks, and the models that are trained on them."""
