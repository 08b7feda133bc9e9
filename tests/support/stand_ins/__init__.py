"""Strict imitations of the GPU libraries, traps included, that compute with a real small model."""
