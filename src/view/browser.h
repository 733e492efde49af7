/** Showing a page in the user's browser. */
#pragma once

#include "base/error.h"

/**
 * Starts the program that $BROWSER names or else, on a desktop, xdg-open. No shell takes part. The
 * browser has a session of its own, so Ctrl-C leaves it open.
 */
struct tml_error *tml_browser_open(const char *url);
