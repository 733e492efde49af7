#include "pmu/omissions.h"

#include "base/units.h"

struct tml_error *tml_omissions_add(struct tml_omissions *omissions, const char *name,
				    const char *cause)
{
	if (tml_intern_find(&omissions->names, tml_text_of(name)))
		return NULL;
	uint32_t name_id = tml_intern_add(&omissions->names, tml_text_of(name));
	uint32_t cause_id = tml_intern_add(&omissions->causes, tml_text_of(cause));
	if (!name_id || !cause_id || !tml_vec_cover(&omissions->by_cause, cause_id - 1))
		return tml_error_nomem();
	struct tml_omission *omission = &omissions->by_cause.data[cause_id - 1];
	if (!omission->count++)
		omission->first_name = name_id;
	return NULL;
}

void tml_omissions_warn(const struct tml_omissions *omissions, const struct tml_monitor *monitor)
{
	for (uint32_t i = 0; i < omissions->by_cause.count; i++) {
		const struct tml_omission *omission = &omissions->by_cause.data[i];
		const char *first = tml_intern_text(&omissions->names, omission->first_name).data;
		const char *cause = tml_intern_text(&omissions->causes, i + 1).data;
		if (omission->count == 1)
			tml_warn(monitor, "%s is left out: %s", first, cause);
		else
			tml_warn(monitor, "%s events are left out, such as %s: %s",
				 tml_count_label(omission->count).text, first, cause);
	}
}

void tml_omissions_deinit(struct tml_omissions *omissions)
{
	tml_intern_deinit(&omissions->names);
	tml_intern_deinit(&omissions->causes);
	tml_vec_deinit(&omissions->by_cause);
}
