/* Built as a library that is no plugin, and as one that needs a library that cannot be found. */
int unrelated(void) { return 0; }
