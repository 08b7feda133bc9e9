"""Changes to a question that should not change its answer. See docs/perturbations.md."""
