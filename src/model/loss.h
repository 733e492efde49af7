/** Data that the tracer lost or that is damaged, and the warnings that always go with it. */
#pragma once

#include "base/monitor.h"
#include "model/time.h"

enum tml_loss_kind {
	TML_LOSS_EVENTS,  /**< The tracer discarded `count` events. */
	TML_LOSS_PACKETS, /**< `count` packets are missing, with an unknown number of events. */
	TML_LOSS_EARLIER, /**< `count` events were discarded before a stream's first packet ended.
			   */
	TML_LOSS_DAMAGE,  /**< `count` bytes could not be decoded, and were skipped. */
	TML_LOSS_KIND_COUNT,
};

struct tml_loss {
	enum tml_loss_kind kind;
	int32_t cpu;
	uint64_t count;
	int64_t start_ns, end_ns; /**< The window that holds it. Either may be TML_NO_TIME. */
	const char *path;	  /**< Of the file that tells of it. Lives as long as the source. */
	const char *cause;	  /**< Of damage: the file, the place and what is wrong. */
	uint32_t channel;	  /**< It may be left 0 in a source of one recording. */
};

static inline bool tml_loss_touches(const struct tml_loss *loss, struct tml_range range)
{
	return loss->start_ns < range.end_ns &&
	       (loss->end_ns == TML_NO_TIME || loss->end_ns >= range.begin_ns);
}

/** Zeroed totals are empty. */
struct tml_loss_totals {
	uint64_t count[TML_LOSS_KIND_COUNT];
	uint64_t places[TML_LOSS_KIND_COUNT];
};

void tml_loss_totals_add(struct tml_loss_totals *totals, const struct tml_loss *loss);

/** Adds @p loss to @p totals, and warns of it if it is among the first places of damage. */
void tml_loss_report(struct tml_loss_totals *totals, const struct tml_loss *loss,
		     const struct tml_monitor *monitor);

struct tml_loss_summary {
	char text[128];
};

/** "27,909 events discarded by the tracer, in 96 places" */
struct tml_loss_summary tml_loss_summary(const struct tml_loss_totals *totals,
					 enum tml_loss_kind kind);

/** Warns once of each kind of loss. */
void tml_loss_report_totals(const struct tml_loss_totals *totals,
			    const struct tml_monitor *monitor);

/** Warns of one loss, with its place and time, for a reading that may never end. */
void tml_loss_report_alone(const struct tml_loss *loss, const struct tml_monitor *monitor);
