#include "model/loss.h"

#include <stdio.h>

#include "base/units.h"

enum {
	MAX_DAMAGE_WARNINGS = 10
};

static const struct {
	const char *unit, *fate, *place;
} words[TML_LOSS_KIND_COUNT] = {
	[TML_LOSS_EVENTS] = { "event", "discarded by the tracer", "place" },
	[TML_LOSS_PACKETS] = { "whole packet", "lost while tracing", "place" },
	[TML_LOSS_EARLIER] = { "event", "discarded before or during the first packet", "stream" },
	[TML_LOSS_DAMAGE] = { "damaged byte", "skipped", "place" },
};

static void warn_of_damage(const struct tml_loss *loss, const struct tml_monitor *monitor)
{
	tml_warn(monitor, "%s; skipped %s byte%s", loss->cause, tml_count_label(loss->count).text,
		 tml_plural(loss->count));
}

void tml_loss_totals_add(struct tml_loss_totals *totals, const struct tml_loss *loss)
{
	uint64_t *count = &totals->count[loss->kind];
	if (__builtin_add_overflow(*count, loss->count, count))
		*count = UINT64_MAX;
	totals->places[loss->kind]++;
}

void tml_loss_report(struct tml_loss_totals *totals, const struct tml_loss *loss,
		     const struct tml_monitor *monitor)
{
	tml_loss_totals_add(totals, loss);
	if (loss->kind == TML_LOSS_DAMAGE && totals->places[TML_LOSS_DAMAGE] <= MAX_DAMAGE_WARNINGS)
		warn_of_damage(loss, monitor);
}

void tml_loss_report_alone(const struct tml_loss *loss, const struct tml_monitor *monitor)
{
	if (loss->kind == TML_LOSS_DAMAGE) {
		warn_of_damage(loss, monitor);
		return;
	}
	bool has_start = loss->start_ns != TML_NO_TIME, has_end = loss->end_ns != TML_NO_TIME;
	tml_warn(monitor, "%s: %s %s%s %s%s%s%s%s", loss->path, tml_count_label(loss->count).text,
		 words[loss->kind].unit, tml_plural(loss->count), words[loss->kind].fate,
		 has_start ? ", from " : "", has_start ? tml_time_label(loss->start_ns).text : "",
		 has_end ? ", up to " : "", has_end ? tml_time_label(loss->end_ns).text : "");
}

struct tml_loss_summary tml_loss_summary(const struct tml_loss_totals *totals,
					 enum tml_loss_kind kind)
{
	uint64_t count = totals->count[kind], places = totals->places[kind];
	struct tml_loss_summary summary;
	snprintf(summary.text, sizeof(summary.text), "%.26s %s%s %s, in %.26s %s%s",
		 tml_count_label(count).text, words[kind].unit, tml_plural(count), words[kind].fate,
		 tml_count_label(places).text, words[kind].place, tml_plural(places));
	return summary;
}

void tml_loss_report_totals(const struct tml_loss_totals *totals, const struct tml_monitor *monitor)
{
	for (enum tml_loss_kind kind = 0; kind < TML_LOSS_KIND_COUNT; kind++) {
		if (totals->places[kind])
			tml_warn(monitor, "%s; 'report losses' says where%s",
				 tml_loss_summary(totals, kind).text,
				 kind == TML_LOSS_DAMAGE
					 ? ""
					 : "; record with larger buffers or fewer events");
	}
}
