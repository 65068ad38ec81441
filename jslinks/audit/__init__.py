"""`jslinks audit`: what is wrong with a site or a build folder. docs/audit.md is its manual."""
