#include <strings.h>

#include "profile/tables/common.h"
#include "profile/totals.h"

static const struct tml_column columns[] = {
	{ "ratio", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its name" },
	{ "value", TML_COLUMN_REAL, 0, "one total over the other; null if that is 0" },
	{ "numerator", TML_COLUMN_TEXT, TML_COLUMN_KEY, "a measure" },
	{ "denominator", TML_COLUMN_TEXT, 0, "another, or 'operations'" },
	{ "numerator_total", TML_COLUMN_MIXED, 0, "over the selected samples" },
	{ "denominator_total", TML_COLUMN_MIXED, 0, "likewise" },
};

enum quantity {
	CYCLES,
	INSTRUCTIONS,
	BRANCHES,
	BRANCH_MISSES,
	CACHE_REFERENCES,
	CACHE_MISSES,
	L1D_LOADS,
	L1D_LOAD_MISSES,
	L1D_STORES,
	L1D_STORE_MISSES,
	LLC_LOADS,
	LLC_LOAD_MISSES,
	QUANTITY_COUNT,
};

enum {
	MAX_SYNONYMS = 8
};

/** The events that count each: Apple's, Intel's and perf's. If several were recorded, the first. */
static const char *const synonyms[QUANTITY_COUNT][MAX_SYNONYMS] = {
	[CYCLES] = { "CORE_ACTIVE_CYCLE", "cycles", "FIXED_CYCLES", "CPU_CLK_UNHALTED.THREAD",
		     "CPU_CLK_UNHALTED.THREAD_P", "cpu-cycles" },
	[INSTRUCTIONS] = { "INST_ALL", "instructions", "FIXED_INSTRUCTIONS", "INST_RETIRED.ANY",
			   "INST_RETIRED.ANY_P" },
	[BRANCHES] = { "INST_BRANCH", "BR_INST_RETIRED.ALL_BRANCHES",
		       "BR_INST_RETIRED.ALL_BRANCHES_PEBS", "branches", "branch-instructions" },
	[BRANCH_MISSES] = { "BRANCH_MISPRED_NONSPEC", "BR_MISP_RETIRED.ALL_BRANCHES",
			    "BR_MISP_RETIRED.ALL_BRANCHES_PS", "BR_MISP_RETIRED.ALL_BRANCHES_PEBS",
			    "branch-misses" },
	[CACHE_REFERENCES] = { "LONGEST_LAT_CACHE.REFERENCE", "cache-references" },
	[CACHE_MISSES] = { "LONGEST_LAT_CACHE.MISS", "cache-misses" },
	[L1D_LOADS] = { "LD_UNIT_UOP", "MEM_INST_RETIRED.ALL_LOADS", "L1-dcache-loads" },
	[L1D_LOAD_MISSES] = { "L1D_CACHE_MISS_LD", "MEM_LOAD_RETIRED.L1_MISS",
			      "L1-dcache-load-misses" },
	[L1D_STORES] = { "ST_UNIT_UOP", "L1-dcache-stores" },
	[L1D_STORE_MISSES] = { "L1D_CACHE_MISS_ST", "L1-dcache-store-misses" },
	[LLC_LOADS] = { "LLC-loads" },
	[LLC_LOAD_MISSES] = { "LLC-load-misses" },
};

static const struct {
	const char *name;
	enum quantity numerator, denominator;
} ratios[] = {
	{ "IPC", INSTRUCTIONS, CYCLES },
	{ "CPI", CYCLES, INSTRUCTIONS },
	{ "branch miss ratio", BRANCH_MISSES, BRANCHES },
	{ "cache miss ratio", CACHE_MISSES, CACHE_REFERENCES },
	{ "L1D load miss ratio", L1D_LOAD_MISSES, L1D_LOADS },
	{ "L1D store miss ratio", L1D_STORE_MISSES, L1D_STORES },
	{ "LLC load miss ratio", LLC_LOAD_MISSES, LLC_LOADS },
};

/** A measure's name, taken apart as perf spells events: EVENT:MODIFIERS or
 * PMU/EVENT,TERMS/MODIFIERS. */
struct event {
	struct tml_text name;
	struct tml_text pmu; // empty for "cpu", which goes without saying
	unsigned levels;     // a bit for each modifier that limits what is counted
};

static struct event event_of(const char *text)
{
	struct event event = { 0 };
	const char *slash = strchr(text, '/');
	// In "cycles/period=1000/", what comes first is the event.
	bool has_pmu = slash && slash[1 + strcspn(slash + 1, "=,/")] != '=';
	if (has_pmu && !tml_after_prefix(text, "cpu/"))
		event.pmu = (struct tml_text){ text, (size_t)(slash - text) };
	const char *name = has_pmu ? slash + 1 : text;
	event.name = (struct tml_text){ name, strcspn(name, ",/:") };
	const char *modifiers = strrchr(text, ':');
	modifiers = modifiers ? modifiers : strrchr(text, '/');
	static const char levels[] = "ukhIG";
	for (size_t i = 0; modifiers && levels[i]; i++)
		event.levels |= (unsigned)(strchr(modifiers, levels[i]) != NULL) << i;
	return event;
}

static bool is_called(const struct event *event, const char *name)
{
	return strlen(name) == event->name.size &&
	       strncasecmp(name, event->name.data, event->name.size) == 0;
}

static bool counts(const struct event *event, enum quantity quantity)
{
	for (const char *const *name = synonyms[quantity]; *name; name++) {
		if (is_called(event, *name))
			return true;
	}
	return false;
}

/** Apple's events for kinds of instructions, such as INST_BRANCH. Intel's names have a dot. */
static bool is_kind_of_instruction(const struct event *event)
{
	return tml_after_prefix(event->name.data, "INST_") &&
	       !memchr(event->name.data, '.', event->name.size) && !counts(event, INSTRUCTIONS);
}

struct sheet {
	const struct tml_profile *profile;
	struct event *events; // by measure
	struct tml_total *totals;
	struct tml_buf name;
	struct tml_rows *rows;
};

static void sheet_deinit(struct sheet *sheet)
{
	free(sheet->events);
	free(sheet->totals);
	tml_buf_deinit(&sheet->name);
}

/** Finds the measure of @p quantity that watched the same code as @p peer, on the same cores. */
static bool find(const struct sheet *sheet, enum quantity quantity, const struct event *peer,
		 size_t *ret)
{
	for (const char *const *name = synonyms[quantity]; *name; name++) {
		for (*ret = 0; *ret < sheet->profile->measures.count; ++*ret) {
			const struct event *event = &sheet->events[*ret];
			if (is_called(event, *name) && event->levels == peer->levels &&
			    tml_text_equal(event->pmu, peer->pmu))
				return true;
		}
	}
	return false;
}

static void add_row(struct sheet *sheet, struct tml_cell name, size_t numerator,
		    const struct tml_measure *below, __int128 divisor)
{
	const struct tml_measure *above = &sheet->profile->measures.data[numerator];
	__int128 dividend = sheet->totals[numerator].weight;
	const struct tml_cell row[TML_COUNT(columns)] = {
		name,
		divisor ? tml_cell_real(((double)dividend / (double)above->scale) /
					((double)divisor / (double)below->scale))
			: TML_NULL_CELL,
		tml_cell_string(above->name),
		tml_cell_string(below->name),
		tml_measure_cell(above, dividend),
		tml_measure_cell(below, divisor),
	};
	tml_rows_add(sheet->rows, row);
}

/** Adds a row if the @p denominator was recorded too. */
static void add_ratio(struct sheet *sheet, struct tml_cell name, size_t numerator,
		      enum quantity denominator)
{
	size_t found;
	if (find(sheet, denominator, &sheet->events[numerator], &found))
		add_row(sheet, name, numerator, &sheet->profile->measures.data[found],
			sheet->totals[found].weight);
}

static struct tml_cell name_after(struct sheet *sheet, size_t measure, const char *suffix)
{
	sheet->name.size = 0;
	tml_buf_printf(&sheet->name, "%s %s", sheet->profile->measures.data[measure].name, suffix);
	return tml_rows_copy(sheet->rows, tml_buf_text(&sheet->name));
}

static void add_rows(struct sheet *sheet, uint64_t operations)
{
	size_t count = sheet->profile->measures.count;
	for (size_t r = 0; r < TML_COUNT(ratios); r++) {
		for (size_t i = 0, first; i < count; i++) {
			if (counts(&sheet->events[i], ratios[r].numerator) &&
			    find(sheet, ratios[r].numerator, &sheet->events[i], &first) &&
			    first == i)
				add_ratio(sheet, tml_cell_string(ratios[r].name), i,
					  ratios[r].denominator);
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (is_kind_of_instruction(&sheet->events[i]))
			add_ratio(sheet, name_after(sheet, i, "density"), i, INSTRUCTIONS);
	}
	static const struct tml_measure operation = { "operations", TML_UNIT_COUNT, .scale = 1 };
	for (size_t i = 0; operations && i < count; i++)
		add_row(sheet, name_after(sheet, i, "per operation"), i, &operation, operations);
}

static struct tml_error *nothing_to_derive(const struct tml_source *source)
{
	tml_vec_each(measure, &source->profile->measures) {
		if (strcmp(measure->name, "pmc0") == 0)
			return tml_error_new(TML_ERROR_MISSING,
					     "%s: its counters have no names; add them with --toc "
					     "FILE, or pass --operations N for each per operation",
					     source->path);
	}
	return tml_error_new(TML_ERROR_MISSING,
			     "%s: no two of its measures make a known ratio; record cycles with "
			     "instructions, or branches or cache references with their misses, or "
			     "pass --operations N for each measure per operation",
			     source->path);
}

static struct tml_error *make(struct tml_source *source, const struct tml_request *request,
			      struct tml_rows *rows)
{
	const struct tml_profile *profile = source->profile;
	TML_AUTO(sheet_deinit)
	struct sheet sheet = { profile, calloc(profile->measures.count, sizeof(struct event)),
			       .rows = rows };
	if (!sheet.events)
		return tml_error_nomem();
	for (size_t i = 0; i < profile->measures.count; i++)
		sheet.events[i] = event_of(profile->measures.data[i].name);
	TML_TRY(tml_totals_take(source, request, &sheet.totals));
	add_rows(&sheet, request->operations);
	TML_TRY(tml_buf_check(&sheet.name));
	return rows->count || rows->failed ? NULL : nothing_to_derive(source);
}

static struct tml_error *open_ratios(struct tml_source *source, const struct tml_request *request,
				     struct tml_cursor **ret)
{
	return tml_measured_table_open(
		(struct tml_whole_table){ columns, TML_COUNT(columns), .make = make }, source,
		request, ret);
}

const struct tml_table tml_ratios_table = {
	.name = "ratios",
	.doc = "instructions per cycle, miss ratios, and each measure per operation",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_OF_SAMPLES | TML_TABLE_LISTING | TML_TABLE_READS_OPERATIONS,
	.open = open_ratios,
};
