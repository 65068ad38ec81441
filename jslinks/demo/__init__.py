"""A small shop whose links hide behind menus, click handlers and a router."""
