/** Listing and making folders. */
#pragma once

#include <dirent.h>

#include "base/compiler.h"

/** A scope guard. *@p folder may be NULL. */
static inline void tml_close_folder(DIR **folder)
{
	if (*folder)
		closedir(*folder);
}

/** The name of the next entry but for "." and "..", or NULL. @p folder may be NULL. */
const char *tml_folder_next(DIR *folder);

/** False too if it is no folder, or cannot be read; only then is errno not 0. */
bool tml_folder_is_empty(const char *path);

/**
 * Makes the folders on the way to @p path, for their owner alone. Failures show when it is used.
 * @param path Not empty. It is changed only during the call.
 */
void tml_make_parents(char *path);
