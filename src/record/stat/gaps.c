#include "record/stat/gaps.h"

#include "base/buf.h"

enum {
	MAX_NAMES = 6
};

void tml_stat_gaps_add(struct tml_stat_gaps *gaps, const char *name, const char *cause)
{
	struct tml_stat_gap added = {
		.name = name ? tml_intern_add(&gaps->texts, tml_text_of(name)) : 0,
		.cause = tml_intern_add(&gaps->texts, tml_text_of(cause)),
	};
	tml_vec_each(gap, &gaps->list) {
		if (gap->name == added.name && gap->cause == added.cause)
			return;
	}
	gaps->failed |= (name && !added.name) || !added.cause || !tml_vec_push(&gaps->list, added);
}

static bool has_new_cause(const struct tml_stat_gaps *gaps, size_t index)
{
	for (size_t i = gaps->told; i < index; i++) {
		if (gaps->list.data[i].cause == gaps->list.data[index].cause)
			return false;
	}
	return true;
}

static void describe(const struct tml_stat_gaps *gaps, size_t first, struct tml_buf *buf)
{
	uint32_t cause = gaps->list.data[first].cause;
	size_t count = 0;
	for (size_t i = first; i < gaps->list.count; i++) {
		struct tml_stat_gap gap = gaps->list.data[i];
		if (gap.cause == cause && gap.name && count++ < MAX_NAMES)
			tml_buf_printf(buf, "%s%s", count > 1 ? ", " : "cannot count ",
				       tml_intern_text(&gaps->texts, gap.name).data);
	}
	if (count > MAX_NAMES)
		tml_buf_printf(buf, " and %zu more", count - MAX_NAMES);
	tml_buf_printf(buf, "%s%s", count ? ": " : "", tml_intern_text(&gaps->texts, cause).data);
}

struct tml_error *tml_stat_gaps_tell(struct tml_stat_gaps *gaps, const struct tml_monitor *monitor,
				     bool is_fatal)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf message = { .failed = gaps->failed };
	for (size_t i = gaps->told; i < gaps->list.count; i++) {
		if (!has_new_cause(gaps, i))
			continue;
		if (message.size)
			tml_warn(monitor, "%s", tml_buf_string(&message));
		message.size = 0;
		describe(gaps, i, &message);
	}
	gaps->told = gaps->list.count;
	TML_TRY(tml_buf_check(&message));
	if (is_fatal)
		return tml_error_new(TML_ERROR_MISSING, "%s",
				     message.size
					     ? tml_buf_string(&message)
					     : "there is nothing to count; name an event with -e");
	if (message.size)
		tml_warn(monitor, "%s", tml_buf_string(&message));
	return NULL;
}

void tml_stat_gaps_deinit(struct tml_stat_gaps *gaps)
{
	tml_vec_deinit(&gaps->list);
	tml_intern_deinit(&gaps->texts);
}
