#include "model/request.h"

#include <fnmatch.h>

bool tml_id_list_allows(const struct tml_id_list *list, int64_t id)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->ids[i] == id)
			return true;
	}
	return !list->count;
}

bool tml_glob_list_allows(const struct tml_glob_list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++) {
		// A name such as "[timer]" is also taken at its word.
		if (fnmatch(list->globs[i], name, 0) == 0 || strcmp(list->globs[i], name) == 0)
			return true;
	}
	return !list->count;
}

unsigned tml_request_grouping(const struct tml_request *request, const char *const *groupings)
{
	for (unsigned i = 0; request->by && groupings[i]; i++) {
		if (strcmp(request->by, groupings[i]) == 0)
			return i;
	}
	return 0;
}
