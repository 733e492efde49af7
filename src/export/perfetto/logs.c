// What comes straight from the rows of a table: power states and losses.
#include "base/mishap.h"
#include "export/perfetto/parts.h"
#include "kernel/needs.h"
#include "kernel/tables.h"
#include "query/tables.h"

struct row {
	const struct tml_cursor *cursor;
	const struct tml_cell *cells;
};

static struct tml_cell cell_of(struct row row, const char *name)
{
	return row.cells[tml_column_find(row.cursor->columns, row.cursor->column_count, name)];
}

static struct tml_error *put_rows(struct tml_pf_export *export, const struct tml_table *table,
				  void (*put)(struct tml_pf_writer *writer, struct row row))
{
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_table_open(table, export->source, export->request, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
		for (size_t i = 0; i < rows.count; i++) {
			put(&export->writer, (struct row){ cursor, tml_rows_at(&rows, i) });
			TML_TRY(tml_pf_drain(&export->writer));
		}
	} while (rows.count);
	return NULL;
}

static void put_power_state(struct tml_pf_writer *writer, struct row row)
{
	struct tml_cell hertz = cell_of(row, "frequency_hz"), idle = cell_of(row, "idle_state");
	if (!hertz.present && !idle.present)
		return;
	uint32_t cpu = (uint32_t)cell_of(row, "cpu").i;
	struct tml_pf_message event =
		tml_pf_begin_ftrace(writer, cell_of(row, "start_ns").i, cpu, 0,
				    hertz.present ? TML_PF_FTRACE_FREQUENCY : TML_PF_FTRACE_IDLE);
	tml_pb_put_explicit(event.buf, TML_PF_POWER_STATE,
			    (uint32_t)(hertz.present ? hertz.u / 1000 : idle.u));
	tml_pb_put_explicit(event.buf, TML_PF_POWER_CPU, cpu);
	tml_pf_end(event);
}

struct tml_error *tml_pf_put_power(struct tml_pf_export *export)
{
	bool has_power;
	TML_TRY(tml_probe(tml_check_power(export->source), &has_power));
	if (!has_power || tml_request_filters_threads(export->request))
		return NULL;
	return put_rows(export, &tml_power_log_table, put_power_state);
}

/** This puts a notice of lost data in Perfetto's own list of a trace's faults. */
static void flag_loss(struct tml_pf_writer *writer, uint64_t cpu)
{
	struct tml_pf_message bundle =
		tml_pf_begin_packet(writer, TML_NO_TIME, TML_PF_PACKET_BUNDLE);
	tml_pb_put_explicit(bundle.buf, TML_PF_BUNDLE_CPU, cpu);
	tml_pb_put_varint(bundle.buf, TML_PF_BUNDLE_HAS_LOSS, true);
	tml_pf_end(bundle);
}

static void put_loss(struct tml_pf_writer *writer, struct row row)
{
	struct tml_cell cpu = cell_of(row, "cpu"), kind = cell_of(row, "kind");
	struct tml_cell start = cell_of(row, "start_ns"), end = cell_of(row, "end_ns");
	int64_t start_ns = tml_pf_clip(writer, start.present ? start.i : INT64_MIN);
	int64_t end_ns = tml_pf_clip(writer, end.present ? end.i : INT64_MAX);
	flag_loss(writer, cpu.present ? cpu.u : 0);

	uint64_t track = tml_pf_add_track(writer, 0, "Losses"); // they overlap, so each has one
	struct tml_pf_message event = tml_pf_begin_event(writer, start_ns, track, TML_PF_BEGIN);
	tml_pf_put_text(event.buf, TML_PF_EVENT_NAME, tml_text_of("loss"));
	tml_pf_annotate(event, "cpu", TML_COLUMN_ID, cpu);
	tml_pf_annotate(event, "kind", TML_COLUMN_TEXT, kind);
	tml_pf_annotate(event, "count", TML_COLUMN_COUNT, cell_of(row, "count"));
	tml_pf_end(event);
	tml_pf_end(tml_pf_begin_event(writer, TML_MAX(start_ns, end_ns), track, TML_PF_END));
}

struct tml_error *tml_pf_put_losses(struct tml_pf_export *export)
{
	return put_rows(export, &tml_losses_table, put_loss);
}
