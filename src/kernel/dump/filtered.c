#include "kernel/dump/filtered.h"

const char *tml_call_filters(const struct tml_source *source)
{
	for (size_t i = 0; i < source->recording_count; i++) {
		const char *flags = tml_recording_cut_filters(&source->recordings[i]);
		if (flags)
			return flags;
	}
	return NULL;
}

uint32_t tml_sound_ops(const struct tml_source *source, enum tml_kernel_need need)
{
	const char *flags = tml_call_filters(source);
	// A filter of threads leaves their calls whole, but one of fields parts entries from exits.
	bool follows_calls = !flags || (need == TML_NEED_CALLS && !strstr(flags, "--where"));
	return follows_calls ? TML_ALL_OPS : TML_ALL_OPS & ~TML_CALL_OPS;
}
