"""The parts of the `links` spider: its arguments, its set-up and what it knows of each visit."""
