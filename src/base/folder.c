#include "base/folder.h"

#include <errno.h>
#include <sys/stat.h>

const char *tml_folder_next(DIR *folder)
{
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			return entry->d_name;
	}
	return NULL;
}

bool tml_folder_is_empty(const char *path)
{
	TML_AUTO(tml_close_folder) DIR *folder = opendir(path);
	if (!folder)
		return false;
	errno = 0;
	return !tml_folder_next(folder) && !errno;
}

void tml_make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, S_IRWXU);
		*slash = '/';
	}
}
