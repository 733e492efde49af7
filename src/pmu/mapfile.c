#include "pmu/mapfile.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

#include "pmu/terms.h"

#define HEX_DIGITS "0123456789ABCDEFabcdef"
#define REMEDY "; get the file again from Intel's perfmon"

/** Reads up to four digits, and the dash after them if more follows. */
static bool take_part(const char **pos, const char *digits, int base, uint32_t *ret)
{
	size_t size = strspn(*pos, digits);
	char *end;
	*ret = (uint32_t)strtoul(*pos, &end, base);
	if (!size || size > 4 || end != *pos + size)
		return false;
	*pos = end + (*end == '-' && end[1]);
	return !*end || *pos > end;
}

static bool is_stepping(const char *text)
{
	if (*text != '[')
		return !*text || (isxdigit((unsigned char)*text) && !text[1]);
	size_t size = strspn(text + 1, HEX_DIGITS "-");
	return size && strcmp(text + 1 + size, "]") == 0;
}

bool tml_cpu_model_parse(const char *text, struct tml_cpu_model *ret)
{
	*ret = (struct tml_cpu_model){ 0 };
	size_t size = strcspn(text, "-");
	if (!size || size >= sizeof(ret->vendor) || !text[size])
		return false;
	memcpy(ret->vendor, text, size);
	const char *pos = text + size + 1;
	if (!take_part(&pos, "0123456789", 10, &ret->family) ||
	    !take_part(&pos, HEX_DIGITS, 16, &ret->model) || !is_stepping(pos) ||
	    strlen(pos) >= sizeof(ret->stepping))
		return false;
	for (size_t i = 0; pos[i]; i++)
		ret->stepping[i] = (char)toupper((unsigned char)pos[i]);
	return true;
}

/** What follows the colon on the first line of that @p key, or "". */
static const char *cpuinfo_value(const char *text, const char *key)
{
	for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
		const char *rest = tml_after_prefix(line, key);
		if (rest && *(rest += strspn(rest, " \t")) == ':')
			return rest + 1 + strspn(rest + 1, " ");
	}
	return "";
}

bool tml_cpu_model_of_cpuinfo(const char *text, struct tml_cpu_model *ret)
{
	*ret = (struct tml_cpu_model){ 0 };
	const char *vendor = cpuinfo_value(text, "vendor_id");
	const char *family = cpuinfo_value(text, "cpu family");
	const char *model = cpuinfo_value(text, "model");
	const char *stepping = cpuinfo_value(text, "stepping");
	snprintf(ret->vendor, sizeof(ret->vendor), "%.*s", (int)strcspn(vendor, "\n"), vendor);
	ret->family = (uint32_t)strtoul(family, NULL, 10);
	ret->model = (uint32_t)strtoul(model, NULL, 10);
	if (isdigit((unsigned char)*stepping))
		snprintf(ret->stepping, sizeof(ret->stepping), "%lX", strtoul(stepping, NULL, 10));
	return *ret->vendor && isdigit((unsigned char)*family) && isdigit((unsigned char)*model);
}

bool tml_cpu_model_is_kin(const struct tml_cpu_model *a, const struct tml_cpu_model *b)
{
	return strcasecmp(a->vendor, b->vendor) == 0 && a->family == b->family &&
	       a->model == b->model;
}

bool tml_cpu_model_matches(const struct tml_cpu_model *pattern, const struct tml_cpu_model *cpu)
{
	return tml_cpu_model_is_kin(pattern, cpu) &&
	       (!*pattern->stepping || fnmatch(pattern->stepping, cpu->stepping, 0) == 0);
}

enum column {
	MODEL,
	PATH,
	KIND,
	ROLE, // the only one that older files lack
	COLUMN_COUNT,
	MAX_CELLS = 32,
};

static const char *const column_names[COLUMN_COUNT] = { "Family-model", "Filename", "EventType",
							"Core Role Name" };

static const struct kind {
	const char *name;
	enum tml_perfmon_sort sort;
	bool is_uncore;
} kinds[] = {
	{ "core", TML_PERFMON_EVENTS, false },
	{ "hybridcore", TML_PERFMON_EVENTS, false },
	{ "uncore", TML_PERFMON_EVENTS, true },
	{ "uncore experimental", TML_PERFMON_EVENTS, true },
	{ "metrics", TML_PERFMON_METRICS, false },
	{ "retire latency", TML_PERFMON_RETIRE_LATENCY, false },
};

static const struct {
	const char *role, *pmu;
} roles[] = {
	{ "Core", "cpu_core" },
	{ "Atom", "cpu_atom" },
	{ "LowPower_Atom", "cpu_lowpower" },
};

struct parser {
	const struct tml_document *document;
	size_t offset; // of the line
	const char *cells[MAX_CELLS];
	size_t cell_count;
	size_t places[COLUMN_COUNT]; // MAX_CELLS: absent
	bool has_header;
};

/** A spreadsheet may add quotes, or use semicolons. No cell of a mapfile holds either. */
static void split(struct parser *parser, char *line)
{
	for (parser->cell_count = 0; line && parser->cell_count < MAX_CELLS;)
		parser->cells[parser->cell_count++] = tml_trim_quoted(strsep(&line, ",;\t"), '"');
}

static const char *cell_of(const struct parser *parser, enum column column)
{
	size_t place = parser->places[column];
	return place < parser->cell_count ? parser->cells[place] : "";
}

static struct tml_error *read_header(struct parser *parser)
{
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		parser->places[column] = MAX_CELLS;
		for (size_t i = 0; i < parser->cell_count; i++) {
			if (strcasecmp(parser->cells[i], column_names[column]) == 0)
				parser->places[column] = i;
		}
		if (parser->places[column] == MAX_CELLS && column != ROLE)
			return tml_document_error(
				parser->document, parser->offset, TML_ERROR_FORMAT,
				"the header has no column '%s'" REMEDY, column_names[column]);
	}
	parser->has_header = true;
	return NULL;
}

static struct tml_error *bad_cell(const struct parser *parser, enum column column,
				  const char *wanted)
{
	return tml_document_error(parser->document, parser->offset, TML_ERROR_DAMAGED,
				  "%s is '%.60s', and not %s" REMEDY, column_names[column],
				  cell_of(parser, column), wanted);
}

static const struct kind *kind_of(const char *name)
{
	for (size_t i = 0; i < TML_COUNT(kinds); i++) {
		if (strcasecmp(kinds[i].name, name) == 0)
			return &kinds[i];
	}
	return NULL;
}

/** A role that is newer than we are stands for itself, and so names no PMU. */
static const char *pmu_of(const char *role)
{
	for (size_t i = 0; i < TML_COUNT(roles); i++) {
		if (strcasecmp(roles[i].role, role) == 0)
			return roles[i].pmu;
	}
	return *role ? role : NULL;
}

static struct tml_error *read_row(const struct parser *parser, struct tml_mapfile *mapfile)
{
	struct tml_mapfile_row row = { .file.core_pmu = pmu_of(cell_of(parser, ROLE)) };
	if (!tml_cpu_model_parse(cell_of(parser, MODEL), &row.pattern))
		return bad_cell(parser, MODEL, "a model such as GenuineIntel-6-8F");
	row.file.path = cell_of(parser, PATH) + strspn(cell_of(parser, PATH), "/");
	if (!*row.file.path)
		return bad_cell(parser, PATH, "a path");
	if (!*cell_of(parser, KIND))
		return bad_cell(parser, KIND, "a kind such as core");
	if (strcasecmp(cell_of(parser, KIND), "hybridcore") == 0 && !row.file.core_pmu)
		return bad_cell(parser, ROLE, "Core or Atom");
	const struct kind *kind = kind_of(cell_of(parser, KIND));
	if (!kind)
		return NULL;
	row.file.sort = kind->sort;
	row.is_uncore = kind->is_uncore;
	return tml_vec_push(&mapfile->rows, row) ? NULL : tml_error_nomem();
}

struct tml_error *tml_mapfile_parse(const struct tml_document *document, struct tml_arena *arena,
				    struct tml_mapfile *mapfile)
{
	char *text = tml_arena_copy(arena, document->text.data, document->text.size);
	if (!text)
		return tml_error_nomem();
	if (strlen(text) < document->text.size)
		return tml_document_error(document, strlen(text), TML_ERROR_FORMAT,
					  "a NUL byte is no part of a text" REMEDY);
	struct parser parser = { .document = document };
	for (char *rest = text; rest;) {
		parser.offset = (size_t)(rest - text);
		char *line = strsep(&rest, "\r\n");
		const char *start = line + strspn(line, " \t,;");
		if (!*start || *start == '#')
			continue;
		split(&parser, line);
		TML_TRY(parser.has_header ? read_row(&parser, mapfile) : read_header(&parser));
	}
	return parser.has_header
		       ? NULL
		       : tml_error_new(TML_ERROR_FORMAT, "%s: it is empty" REMEDY, document->path);
}
