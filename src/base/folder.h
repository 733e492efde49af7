/** The scope guard for an open folder. */
#pragma once

#include <dirent.h>

/** *@p folder may be NULL. */
static inline void tml_close_folder(DIR **folder)
{
	if (*folder)
		closedir(*folder);
}
