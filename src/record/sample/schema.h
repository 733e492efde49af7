/** The metadata of a recording. Whatever changes here must keep docs/formats/recording.md true. */
#pragma once

#include "record/sample/journal.h"
#include "write/ctf/spec.h"

enum tml_schema_channel {
	TML_CHANNEL_SESSION,
	TML_CHANNEL_CPU,
};

/** The classes. Those of `enum tml_thread_event` come first, with its numbers. */
enum tml_schema_class {
	TML_CLASS_SAMPLE = TML_THROTTLE + 1,
	TML_CLASS_SCHED_OUT,
	TML_CLASS_FORK,
	TML_CLASS_EXEC,
	TML_CLASS_RENAME,
	TML_CLASS_HIDDEN,
	TML_CLASS_MAPPING,
	TML_CLASS_BEGIN,
	TML_CLASS_END,
	TML_CLASS_PRESENT_THREAD,
	TML_CLASS_PRESENT_MAPPING,
	TML_CLASS_KERNEL_SYMBOL,
	TML_CLASS_JIT_SYMBOL,
	TML_CLASS_ENERGY,
	TML_CLASS_COUNTER_GAP,
	TML_CLASS_SAMPLE_GAP,
	TML_CLASS_COUNT,
};

/** What @p ret points to lives in @p arena, or in the plan. */
struct tml_error *tml_schema_make(const struct tml_journal_spec *spec, struct tml_arena *arena,
				  struct tml_ctf_spec *ret);
