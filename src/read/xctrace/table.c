#include "read/xctrace/table.h"

#include "read/xctrace/rows.h"

#define EXPORT_REMEDY                                                                            \
	"export with --xpath " TML_XCTRACE_XPATH ", or with cpu-profile or counters-profile as " \
	"the schema"

enum {
	NODE_DEPTH = 2,
	ROW_DEPTH = 3, // and that of a schema
	COLUMN_DEPTH = 4,
	// Real files have under one.
	MAX_ADDRESSES_PER_BYTE = 16,
};

/** What a column is to us. */
enum role {
	IGNORED,
	TIME,
	THREAD,
	PROCESS,
	CORE,
	WEIGHT,
	STACK,
	COUNTERS,
	ROLE_COUNT,
};

#define BIT(tag) (1U << (tag))

static const struct {
	const char *mnemonic;
	unsigned tags; // that its cells may have, but for a sentinel
} roles[ROLE_COUNT] = {
	[IGNORED] = { "", ~0U },
	[TIME] = { "time", BIT(TML_XCTRACE_SAMPLE_TIME) },
	[THREAD] = { "thread", BIT(TML_XCTRACE_THREAD) },
	[PROCESS] = { "process", BIT(TML_XCTRACE_PROCESS) },
	[CORE] = { "core", BIT(TML_XCTRACE_CORE) },
	[WEIGHT] = { "weight", BIT(TML_XCTRACE_WEIGHT) | BIT(TML_XCTRACE_CYCLE_WEIGHT) |
				       BIT(TML_XCTRACE_PMC_EVENT) },
	// Its tag has changed with Xcode before. One that we do not know holds no stack.
	[STACK] = { "stack", BIT(TML_XCTRACE_BACKTRACE) | BIT(TML_XCTRACE_TAGGED_BACKTRACE) |
				     BIT(TML_XCTRACE_OTHER) },
	[COUNTERS] = { "counters-array", BIT(TML_XCTRACE_PMC_EVENTS) },
};

struct table_reader {
	const struct tml_options *options;
	struct tml_profile *profile;
	struct tml_xctrace_cells cells;
	struct tml_xctrace_rows rows;
	bool has_samples_table;
	struct tml_buf other_schema; // the first that is of no table of samples

	// Of the current node. One that has no schema has that of the node before it.
	struct tml_buf xpath;
	bool has_schema, is_started, has_ids;
	const char *schema; // NULL if it is of no table of samples
	TML_VEC(uint8_t) column_roles;

	enum {
		OUTSIDE,
		IN_SCHEMA,
		IN_ROW
	} part;
	struct tml_xctrace_row row;
	size_t cell_count;
	bool is_row_spoilt;
};

static void table_reader_deinit(struct table_reader *reader)
{
	tml_xctrace_cells_deinit(&reader->cells);
	tml_buf_deinit(&reader->other_schema);
	tml_buf_deinit(&reader->xpath);
	tml_vec_deinit(&reader->column_roles);
}

/** Consumes @p err. Damage spoils its row, and counts once for that. */
static struct tml_error *spoil_row(struct table_reader *reader, struct tml_error *err)
{
	if (tml_likely(!err) || tml_error_code(err) != TML_ERROR_DAMAGED)
		return err;
	if (reader->is_row_spoilt) {
		tml_error_destroy(err);
		return NULL;
	}
	reader->is_row_spoilt = true;
	return tml_profile_damage(reader->profile, reader->options, err);
}

static struct tml_error *start_node(struct table_reader *reader, const char *xpath)
{
	reader->is_started = reader->has_ids = false;
	reader->xpath.size = 0;
	tml_buf_puts(&reader->xpath, xpath ? xpath : "");
	return tml_buf_check(&reader->xpath);
}

static struct tml_error *start_schema(struct table_reader *reader, const char *name)
{
	reader->part = IN_SCHEMA;
	reader->has_schema = true;
	reader->schema = tml_xctrace_schema(name);
	reader->column_roles.count = 0;
	if (!reader->schema && !reader->other_schema.size)
		tml_buf_printf(&reader->other_schema, "'%.80s'", name ? name : "");
	return tml_buf_check(&reader->other_schema);
}

static void name_column(struct table_reader *reader, const char *mnemonic)
{
	for (enum role role = TIME; role < ROLE_COUNT && reader->column_roles.count; role++) {
		if (strcmp(mnemonic, roles[role].mnemonic) == 0)
			reader->column_roles.data[reader->column_roles.count - 1] = (uint8_t)role;
	}
}

static struct tml_error *start_table(struct table_reader *reader, const struct tml_xml *xml)
{
	reader->is_started = true;
	if (!reader->has_schema)
		return tml_xml_error(xml, TML_ERROR_FORMAT,
				     "a row comes before any <schema>; export the table again");
	if (!reader->schema)
		return NULL;
	if (!reader->column_roles.count ||
	    !memchr(reader->column_roles.data, WEIGHT, reader->column_roles.count))
		return tml_xml_error(xml, TML_ERROR_FORMAT,
				     "the schema has no column 'weight'; export the table again");
	reader->has_samples_table = true;
	return tml_xctrace_rows_start_table(&reader->rows, reader->schema,
					    tml_buf_string(&reader->xpath));
}

static struct tml_error *start_row(struct table_reader *reader, const struct tml_xml *xml)
{
	reader->part = IN_ROW;
	reader->row = TML_XCTRACE_BLANK_ROW;
	reader->cell_count = 0;
	// Of another table's rows we want only the ids, which later tables may refer to.
	reader->is_row_spoilt = !reader->schema;
	return reader->is_started ? NULL : start_table(reader, xml);
}

static struct tml_error *start_cell(struct table_reader *reader, const struct tml_xml *xml,
				    const char *name, const char **attributes)
{
	if (tml_unlikely(!reader->has_ids)) {
		// Ids run on from node to node, unless a node starts them afresh.
		const char *id = tml_xml_attribute(attributes, "id");
		if (id && strcmp(id, "1") == 0)
			tml_xctrace_ids_deinit(&reader->cells.ids);
		reader->has_ids = true;
	}
	return spoil_row(reader, tml_xctrace_cells_start(&reader->cells, xml, name, attributes));
}

static struct tml_error *on_start(void *context, const struct tml_xml *xml, const char *name,
				  const char **attributes)
{
	struct table_reader *reader = context;
	if (reader->part == IN_ROW)
		return start_cell(reader, xml, name, attributes);
	if (strcmp(name, "row") == 0)
		return xml->depth == ROW_DEPTH
			       ? start_row(reader, xml)
			       : tml_xml_error(
					 xml, TML_ERROR_FORMAT,
					 "a row is not directly in a <node>; export the table again");
	if (xml->depth == ROW_DEPTH && strcmp(name, "schema") == 0)
		return start_schema(reader, tml_xml_attribute(attributes, "name"));
	if (xml->depth == NODE_DEPTH)
		return start_node(reader, tml_xml_attribute(attributes, "xpath"));
	if (reader->part == IN_SCHEMA && xml->depth == COLUMN_DEPTH && strcmp(name, "col") == 0)
		return tml_vec_push(&reader->column_roles, IGNORED) ? NULL : tml_error_nomem();
	return NULL;
}

static struct tml_error *take_cell(struct table_reader *reader, const struct tml_xml *xml,
				   const char *name, struct tml_xctrace_value cell)
{
	size_t column = reader->cell_count++;
	if (column >= reader->column_roles.count || cell.kind == TML_XCTRACE_SENTINEL)
		return NULL;
	enum role role = reader->column_roles.data[column];
	if (!(roles[role].tags & BIT(cell.kind)))
		return tml_xml_damage(xml, "a row has <%.80s> in its column '%s'", name,
				      roles[role].mnemonic);
	struct tml_xctrace_row *row = &reader->row;
	uint64_t number = cell.count ? cell.numbers[0] : 0;
	switch (role) {
	case TIME:
		row->time_ns = (int64_t)number;
		break;
	case THREAD:
		row->thread = (uint32_t)number;
		break;
	case PROCESS:
		row->process = (uint32_t)number;
		break;
	case CORE:
		row->cpu = (int32_t)number;
		break;
	case WEIGHT:
		row->weight_tag = cell.kind;
		row->weight = number;
		break;
	case STACK:
		row->stack = (uint32_t)number;
		break;
	case COUNTERS:
		if (cell.count > TML_XCTRACE_MAX_COUNTERS)
			return tml_xctrace_too_many_counters(xml->path);
		for (size_t i = 0; i < cell.count; i++)
			row->counts[i] = cell.numbers[i];
		row->counter_count = cell.count;
		row->has_counts = true;
		break;
	default:
		break;
	}
	return NULL;
}

static struct tml_error *end_cell(struct table_reader *reader, const struct tml_xml *xml,
				  const char *name, const char *text)
{
	struct tml_xctrace_value value;
	TML_TRY(tml_xctrace_cells_end(&reader->cells, xml, name, text, &value));
	return reader->cells.depth || reader->is_row_spoilt ? NULL
							    : take_cell(reader, xml, name, value);
}

static struct tml_error *end_row(struct table_reader *reader, const struct tml_xml *xml)
{
	reader->part = OUTSIDE;
	if (reader->is_row_spoilt)
		return NULL;
	if (reader->cell_count != reader->column_roles.count)
		return tml_xml_damage(xml, "a row has %zu cell%s, for %zu columns",
				      reader->cell_count, tml_plural(reader->cell_count),
				      reader->column_roles.count);
	return tml_xctrace_rows_add(&reader->rows, xml, &reader->row);
}

static struct tml_error *on_end(void *context, const struct tml_xml *xml, const char *name,
				const char *text)
{
	struct table_reader *reader = context;
	if (reader->part == IN_ROW)
		return spoil_row(reader, xml->depth > ROW_DEPTH ? end_cell(reader, xml, name, text)
								: end_row(reader, xml));
	if (reader->part != IN_SCHEMA)
		return NULL;
	if (xml->depth == ROW_DEPTH) {
		reader->part = OUTSIDE;
		return start_table(reader, xml);
	}
	if (strcmp(name, "mnemonic") == 0)
		name_column(reader, text);
	return NULL;
}

static struct tml_error *check_schemas(struct table_reader *reader, const char *path)
{
	const char *other = tml_buf_string(&reader->other_schema);
	if (!reader->has_samples_table && *other)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: its table has the schema %s, which is no profile; %s",
				     path, other, EXPORT_REMEDY);
	if (!reader->has_samples_table)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it holds no table; see which there are with 'xctrace "
				     "export --toc', and %s",
				     path, EXPORT_REMEDY);
	if (*other)
		tml_warn(&reader->options->monitor,
			 "%s: tables that are no profiles, such as %s, are left out", path, other);
	return NULL;
}

static void warn_of_gaps(const struct table_reader *reader, const char *path,
			 uint64_t unknown_count)
{
	const struct tml_monitor *monitor = &reader->options->monitor;
	const struct tml_xctrace_rows *rows = &reader->rows;
	if (rows->count && rows->stackless_count == rows->count)
		tml_warn(monitor,
			 "%s: no row has a stack, so all count as [no stack]; record with call "
			 "stacks, or if Instruments shows some, export with Xcode 27 or earlier",
			 path);
	if (rows->weightless_count)
		tml_warn(monitor, "%s: the weight is missing from %s row%s, and counts as 0", path,
			 tml_count_label(rows->weightless_count).text,
			 tml_plural(rows->weightless_count));
	if (unknown_count)
		tml_warn(monitor, "%s: no symbol is given for %s address%s; %s", path,
			 tml_count_label(unknown_count).text, unknown_count == 1 ? "" : "es",
			 reader->cells.has_bare_addresses
				 ? "older versions of Xcode name only the innermost frame, so "
				   "export with 14.3 or later"
				 : "unless the code is a JIT's, run 'xctrace symbolicate --input "
				   "TRACE --dsym DSYM' and export again");
}

struct tml_error *tml_xctrace_table_read(const struct tml_content *content,
					 const struct tml_options *options,
					 const struct tml_xctrace_toc *toc,
					 struct tml_profile *profile)
{
	static const struct tml_xml_handler handler = { TML_XCTRACE_TABLE_ROOT, on_start, on_end };
	TML_AUTO(table_reader_deinit)
	struct table_reader reader = {
		.options = options,
		.profile = profile,
		.cells = { profile, .spare_addresses = content->size * MAX_ADDRESSES_PER_BYTE },
		.rows = { profile, toc, .path = content->path },
	};
	uint64_t unknown_before = profile->unknown_frames;
	TML_TRY(tml_xml_parse(content, options, profile, &handler, &reader));
	TML_TRY(check_schemas(&reader, content->path));
	warn_of_gaps(&reader, content->path, profile->unknown_frames - unknown_before);
	return NULL;
}
