// The JSON form. Its maps are keyed by the ids of the index or, in the oldest reports, by names.
#include "read/oak/report.h"

struct parser {
	struct tml_oak_reader *reader;
	bool has_index;
	struct tml_package project, runtime;
};

/** Where a file or a function lies. */
struct place {
	uint32_t context;
	struct tml_package package; // of the report
	enum tml_oak_map map;
	struct tml_oak_name file;
};

static struct tml_error *expect_object(const struct parser *parser, const struct tml_json *value)
{
	if (value->kind == TML_JSON_OBJECT)
		return NULL;
	return tml_oak_damaged(parser->reader, value->offset, "'%.60s' is %s, not an object",
			       value->key, tml_json_kind_name(value->kind));
}

/** Yields the first member of @p map, or NULL if that is absent or empty. */
static struct tml_error *open_map(const struct parser *parser, const struct tml_json *map,
				  const struct tml_json **ret)
{
	*ret = NULL;
	if (!map || map->kind == TML_JSON_NULL)
		return NULL;
	TML_TRY(expect_object(parser, map));
	*ret = map->first;
	return NULL;
}

/** The same for one of the three maps of a report or a function. One that is spoilt is skipped. */
static struct tml_error *open_known_map(const struct parser *parser, const struct tml_json *owner,
					enum tml_oak_map map, const struct tml_json **ret)
{
	const char *key = tml_oak_map_name(parser->reader->layout, map);
	return tml_oak_skip(parser->reader, open_map(parser, tml_json_get(owner, key), ret));
}

static size_t find_field(enum tml_oak_layout layout, const char *key)
{
	for (size_t field = 0; field < TML_OAK_FIELD_COUNT; field++) {
		const char *name = tml_oak_field_name(layout, field);
		if (name && strcmp(name, key) == 0)
			return field;
	}
	return TML_OAK_FIELD_COUNT;
}

static struct tml_error *read_values(const struct parser *parser, const struct tml_json *object,
				     struct tml_oak_values *ret)
{
	enum tml_oak_layout layout = parser->reader->layout;
	*ret = (struct tml_oak_values){ 0 };
	const struct tml_json *member;
	TML_TRY(open_map(parser, object, &member));
	for (; member; member = member->next) {
		size_t field = find_field(layout, member->key);
		if (field == TML_OAK_FIELD_COUNT && layout == TML_OAK_0_0_9)
			continue; // they lie among the node's other members
		if (field == TML_OAK_FIELD_COUNT)
			return tml_oak_damaged(parser->reader, member->offset,
					       "'%.60s' is no known kind of value", member->key);
		if (!tml_json_fixed(member, tml_oak_field_places(field), &ret->fields[field]))
			return tml_oak_damaged(parser->reader, member->offset,
					       "its %s is no possible number", member->key);
	}
	return NULL;
}

/** Looks up the id that is the key of @p entry. */
static struct tml_error *find(const struct parser *parser, const struct tml_json *entry,
			      enum tml_oak_level level, struct tml_oak_name *ret)
{
	size_t digits = strspn(entry->key, "0123456789");
	if (!digits || entry->key[digits])
		return tml_oak_damaged(parser->reader, entry->offset, "the key '%.60s' is no id",
				       entry->key);
	return tml_oak_find(parser->reader, entry->offset, level, strtoull(entry->key, NULL, 10),
			    ret);
}

static uint32_t add_name(const struct parser *parser, struct tml_text text)
{
	return tml_ledger_add_name(&parser->reader->profile->ledger, text);
}

static struct tml_text string_member(const struct tml_json *object, const char *key)
{
	const struct tml_json *value = tml_json_get(object, key);
	return value && value->kind == TML_JSON_STRING ? value->text : tml_text_of("");
}

static struct tml_error *read_version(const struct parser *parser, const struct tml_json *report,
				      enum tml_oak_layout *ret)
{
	const struct tml_json *stated = tml_json_get(report, "reportVersion");
	return tml_oak_check_version(parser->reader, (stated ? stated : report)->offset,
				     string_member(report, "reportVersion"), ret);
}

static struct tml_error *name_module(const struct parser *parser, const struct tml_json *entry,
				     struct tml_oak_name *ret)
{
	enum tml_oak_layout layout; // JSON can be read by that of the project's report
	TML_TRY(expect_object(parser, entry));
	TML_TRY(read_version(parser, entry, &layout));
	if (parser->has_index)
		return find(parser, entry, TML_OAK_LEVEL_MODULE, ret);
	ret->package = tml_oak_package(&parser->reader->profile->ledger, tml_text_of(entry->key));
	return NULL;
}

static struct tml_error *name_file(const struct parser *parser, const struct tml_json *entry,
				   struct place *place)
{
	TML_TRY(expect_object(parser, entry));
	if (parser->has_index)
		return find(parser, entry, TML_OAK_LEVEL_FILE, &place->file);
	place->file = (struct tml_oak_name){
		.package = place->map == TML_OAK_LANG_INTERNAL ? parser->runtime : place->package,
		.file = add_name(parser, tml_text_of(entry->key)),
	};
	return NULL;
}

/** Reads a key such as "name@version{path}identifier", of which the package may be implied. */
static struct tml_error *name_callee(const struct parser *parser, const struct tml_json *entry,
				     const struct place *place, struct tml_oak_node *node)
{
	const char *open = strchr(entry->key, '{'), *close = open ? strchr(open, '}') : NULL;
	if (!close)
		return tml_oak_damaged(parser->reader, entry->offset,
				       "the reference '%.60s' names no file", entry->key);
	struct tml_text key = { entry->key, (size_t)(open - entry->key) };
	if (node->map == TML_OAK_LANG_INTERNAL)
		node->name.package = parser->runtime;
	else if (key.size)
		node->name.package = tml_oak_package(&parser->reader->profile->ledger, key);
	else
		node->name.package = node->map == TML_OAK_INTERN ? place->package : parser->project;
	node->name.file =
		add_name(parser, (struct tml_text){ open + 1, (size_t)(close - open - 1) });
	node->name.identifier = add_name(parser, tml_text_of(close + 1));
	return NULL;
}

/** Reads the values of a node, and its name if there is an index. */
static struct tml_error *read_node(const struct parser *parser, const struct tml_json *entry,
				   struct tml_oak_node *node)
{
	TML_TRY(expect_object(parser, entry));
	const struct tml_json *values = tml_json_get(entry, "sensorValues");
	if ((parser->reader->layout == TML_OAK_0_0_9) == (values != NULL))
		return tml_oak_damaged(parser->reader, entry->offset,
				       values ? "a node has sensorValues, unlike its version"
					      : "a node has no sensorValues");
	TML_TRY(read_values(parser, values ? values : entry, &node->values));
	return parser->has_index ? find(parser, entry, TML_OAK_LEVEL_FUNCTION, &node->name) : NULL;
}

static struct tml_error *read_reference(const struct parser *parser, const struct tml_json *entry,
					const struct place *place, uint32_t account,
					enum tml_oak_map map)
{
	struct tml_oak_node node = { .offset = entry->offset, .map = map };
	TML_TRY(read_node(parser, entry, &node));
	if (!parser->has_index)
		TML_TRY(name_callee(parser, entry, place, &node));
	return tml_oak_add_reference(parser->reader, account, &node);
}

static struct tml_error *read_function(const struct parser *parser, const struct tml_json *entry,
				       const struct place *place)
{
	struct tml_oak_reader *reader = parser->reader;
	struct tml_oak_node node = { .offset = entry->offset, .map = place->map, place->file };
	if (!parser->has_index)
		node.name.identifier = add_name(parser, tml_text_of(entry->key));
	uint32_t account = TML_OAK_NO_ACCOUNT;
	struct tml_error *err = read_node(parser, entry, &node);
	if (err || (err = tml_oak_add_function(reader, place->context, &node, &account)))
		return tml_oak_skip(reader, err);
	for (enum tml_oak_map map = 0; map < TML_OAK_MAP_COUNT; map++) {
		const struct tml_json *call;
		TML_TRY(open_known_map(parser, entry, map, &call));
		for (; call; call = call->next)
			TML_TRY(tml_oak_skip(reader,
					     read_reference(parser, call, place, account, map)));
	}
	return NULL;
}

static struct tml_error *read_sources(const struct parser *parser, const struct tml_json *report,
				      struct place place)
{
	const struct tml_json *file;
	TML_TRY(open_known_map(parser, report, place.map, &file));
	for (; file; file = file->next) {
		const struct tml_json *function = NULL;
		struct tml_error *err = name_file(parser, file, &place);
		TML_TRY(tml_oak_skip(
			parser->reader,
			err ? err : open_map(parser, tml_json_get(file, "functions"), &function)));
		for (; function; function = function->next)
			TML_TRY(read_function(parser, function, &place));
	}
	return NULL;
}

static struct tml_error *read_report(const struct parser *parser, const struct tml_json *report,
				     struct place place, size_t depth)
{
	struct tml_ledger *ledger = &parser->reader->profile->ledger;
	for (place.map = 0; place.map < TML_OAK_EXTERN; place.map++)
		TML_TRY(read_sources(parser, report, place));
	const struct tml_json *module;
	TML_TRY(open_known_map(parser, report, TML_OAK_EXTERN, &module));
	for (; module; module = module->next) {
		struct tml_oak_name name = { 0 };
		struct tml_error *err =
			tml_oak_check_nesting(parser->reader, module->offset, depth + 1);
		if (err || (err = name_module(parser, module, &name))) {
			TML_TRY(tml_oak_skip(parser->reader, err));
			continue;
		}
		struct tml_context context = { place.context,
					       tml_ledger_add_package(ledger, name.package) };
		struct place inner = { .context = tml_ledger_add_context(ledger, context),
				       .package = name.package };
		TML_TRY(read_report(parser, module, inner, depth + 1));
	}
	return NULL;
}

static struct tml_error *read_head(const struct parser *parser, const struct tml_json *top)
{
	struct tml_oak_reader *reader = parser->reader;
	const struct tml_json *kind = tml_json_get(top, "kind");
	struct tml_oak_header header = {
		.version = string_member(top, "reportVersion"),
		.root = string_member(top, "relativeRootDir"),
		.details = tml_json_get(top, "executionDetails"),
		.project = tml_json_get(top, "projectMetaData"),
		.is_merged = kind && kind->kind == TML_JSON_INTEGER && kind->integer.bits,
	};
	TML_TRY(read_version(parser, top, &reader->layout));
	if (!parser->has_index && reader->layout >= TML_OAK_0_0_13)
		return tml_oak_damaged(reader, top->offset, "the report has no globalIndex");
	TML_TRY(tml_oak_add_header(reader, &header));

	struct tml_oak_values headless;
	struct tml_error *err = read_values(
		parser, tml_json_get(top, tml_oak_headless_key(reader->layout)), &headless);
	if (!err)
		tml_oak_add_headless(reader, &headless);
	return tml_oak_skip(reader, err);
}

struct tml_error *tml_oak_read_json(struct tml_oak_reader *reader)
{
	struct tml_ledger *ledger = &reader->profile->ledger;
	struct tml_json *top;
	struct tml_error *err = tml_json_parse(&reader->document, 0, reader->document.text.size,
					       &reader->arena, &top);
	if (err)
		return tml_error_suffix(err, "; copy or make the report again");
	const struct tml_json *index = tml_json_get(top, "globalIndex");
	const struct parser parser = {
		.reader = reader,
		.has_index = index,
		.project = tml_oak_package(ledger, tml_text_of(TML_OAK_PROJECT)),
		.runtime = tml_oak_package(ledger, tml_text_of(TML_OAK_RUNTIME)),
	};
	TML_TRY(read_head(&parser, top));
	TML_TRY(tml_oak_read_index(reader, index));
	return read_report(&parser, top, (struct place){ .package = parser.project }, 0);
}
