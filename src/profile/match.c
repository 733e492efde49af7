#include "profile/match.h"

#include <fnmatch.h>

#include "base/suggest.h"

static const char *name_of(const struct tml_stacks *stacks, uint32_t function)
{
	return tml_stacks_name(stacks, tml_stacks_function(stacks, function)->name).data;
}

static bool mark(const struct tml_stacks *stacks, const char *pattern, bool is_glob, bool *marks)
{
	bool is_found = false;
	for (uint32_t id = 1; id <= stacks->functions.texts.count; id++) {
		const char *name = name_of(stacks, id);
		if ((is_glob ? fnmatch(pattern, name, 0) : strcmp(pattern, name)) == 0)
			is_found = marks[id] = true;
	}
	return is_found;
}

struct tml_error *tml_mark_functions(const struct tml_source *source, const char *pattern,
				     bool *marks)
{
	const struct tml_stacks *stacks = &source->profile->stacks;
	if (mark(stacks, pattern, false, marks) || mark(stacks, pattern, true, marks))
		return NULL;
	struct tml_suggestion suggestion = { .typed = pattern };
	for (uint32_t id = 1; id <= stacks->functions.texts.count; id++)
		tml_suggestion_offer(&suggestion, name_of(stacks, id));
	struct tml_error *err = tml_error_new(TML_ERROR_QUERY, "%s: no function is called '%s'",
					      source->path, pattern);
	return tml_suggestion_add(&suggestion, err,
				  "give a whole name, or a glob such as '*part*'");
}
