/** The parts of an export to Perfetto. Each writes nothing if the input lacks what it is about. */
#pragma once

#include "export/perfetto/threads.h"

struct tml_pf_export {
	struct tml_source *source; /**< Its samples and energy are loaded. */
	const struct tml_request *request;
	struct tml_pf_writer writer;
	struct tml_pf_threads threads;
};

// For a source of events.
/** Scheduling, calls, interrupts, spans and counters, in one pass. */
struct tml_error *tml_pf_put_timeline(struct tml_pf_export *export);
struct tml_error *tml_pf_put_power(struct tml_pf_export *export);
struct tml_error *tml_pf_put_losses(struct tml_pf_export *export);

// For any source.
struct tml_error *tml_pf_put_energy(struct tml_pf_export *export);
struct tml_error *tml_pf_put_samples(struct tml_pf_export *export);
