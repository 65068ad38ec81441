"""Searches the states of a page that gestures lead to. The agent makes the gestures; this chooses them."""
