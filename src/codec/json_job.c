#include "codec/json_job.h"

#include "base/mishap.h"

struct tml_error *tml_json_damage(const struct tml_json_job *job, uint64_t offset,
				  const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err =
		tml_error_vat(TML_ERROR_DAMAGED, job->content->path, offset, format, args);
	va_end(args);
	return tml_profile_damage(job->profile, job->options,
				  tml_error_suffix(err, TML_JSON_REMEDY));
}

uint32_t tml_json_unknown_stack(const struct tml_json_job *job, uint32_t caller)
{
	struct tml_stacks *stacks = &job->profile->stacks;
	return tml_stacks_push(stacks, caller,
			       tml_stacks_add_named_frame(stacks, tml_text_of("[unknown]")));
}

enum tml_match tml_json_sniff(struct tml_text head, uint32_t max_depth,
			      enum tml_match (*judge)(struct tml_json_stream *, struct tml_text))
{
	const struct tml_content content = { "", head.size, head.data, .fd = -1 };
	TML_AUTO(tml_json_stream_deinit)
	struct tml_json_stream json = { .content = &content, .max_depth = max_depth };
	tml_json_start(&json);
	enum tml_match match = judge(&json, head);
	return tml_is_mishap(json.error) ? TML_MATCH_NOMEM : match;
}
