"""One file or folder for each engine, named as `--engine` names it.

Each holds one subclass of `Engine` with that `name`, and must import without the engine's libraries.
"""
