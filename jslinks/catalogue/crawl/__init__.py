"""The parts of the `services` spider."""
