#include "record/stat/witness.h"

#include <time.h>

#include "base/file.h"
#include "pmu/sysfs.h"
#include "record/counter.h"

#define NAME "the command's faults"

enum {
	ATTEMPTS = 1000,
	PAUSE_NS = 1000000,
	/** Ticks decide how much of a task's time is called user time, so that is not exact. */
	SLACK_NS = 20000000,
	SLACK_DIVISOR = 10,
};

struct tml_error *tml_witness_open(struct tml_witness *witness, const struct tml_target *target)
{
	struct tml_counter_spec spec = {
		.name = NAME,
		.attr = { .type = PERF_TYPE_SOFTWARE,
			  .config = PERF_COUNT_SW_PAGE_FAULTS,
			  .read_format = TML_COUNTER_FORMAT,
			  .disabled = 1,
			  .inherit = 1,
			  .enable_on_exec = 1,
			  .exclude_kernel = 1 },
		.tid = target->threads.data[0].tid,
		.cpu = -1,
		.leader_fd = -1,
	};
	return tml_unless_missing(tml_counter_open(&spec, &witness->fd));
}

struct tml_error *tml_witness_ask(struct tml_witness *witness, const struct tml_target *target,
				  struct tml_testimony *ret)
{
	*ret = (struct tml_testimony){ 0 };
	if (witness->fd < 0)
		return NULL;
	struct tml_count count = { 0 };
	TML_TRY(tml_counter_read(witness->fd, NAME, &count));
	for (int attempt = 1; !count.raw && !target->has_ended && attempt < ATTEMPTS; attempt++) {
		nanosleep(&(struct timespec){ .tv_nsec = PAUSE_NS }, NULL);
		TML_TRY(tml_counter_read(witness->fd, NAME, &count));
	}
	ret->is_hidden = !count.raw;
	// System time would include the end of a process, when its events are already gone.
	uint64_t user_ns = target->user_ns;
	if (ret->is_hidden)
		tml_witness_close(witness);
	else if (user_ns - user_ns / SLACK_DIVISOR > count.enabled_ns + SLACK_NS)
		ret->missed_ns = user_ns - count.enabled_ns;
	return NULL;
}

void tml_witness_close(struct tml_witness *witness)
{
	tml_close(&witness->fd);
}
