#include "kernel/spans/rules.h"

#include "base/suggest.h"

/** The endings of names that pair by themselves. */
static const struct {
	const char *begin, *end;
} endings[] = {
	{ "_begin", "_end" },
	{ "_start", "_end" },
	{ "_entry", "_exit" },
	{ "_enter", "_exit" },
};

struct binder {
	const struct tml_source *source;
	struct tml_span_rules *rules;
	struct tml_dialect dialect;
	struct tml_intern call_names;
	/** The names of the classes that may pair by themselves, and the first class of each. */
	struct tml_intern free_names;
	TML_VEC(const struct tml_event_class *) first_classes;
	struct tml_buf name;
};

static void binder_deinit(struct binder *binder)
{
	tml_dialect_deinit(&binder->dialect);
	tml_intern_deinit(&binder->call_names);
	tml_intern_deinit(&binder->free_names);
	tml_vec_deinit(&binder->first_classes);
	tml_buf_deinit(&binder->name);
}

bool tml_name_answers_to(const char *name, const char *typed)
{
	const char *colon = strrchr(name, ':');
	return strcmp(name, typed) == 0 || (colon && strcmp(colon + 1, typed) == 0);
}

/** It has no type unless it is an integer or text. */
static struct tml_field key_field(const struct tml_event_class *class, const char *name)
{
	struct tml_field field = tml_class_field(class, TML_SCOPE_PAYLOAD, name);
	if (!field.type)
		field = tml_class_context(class, name);
	bool fits = field.type &&
		    (tml_type_is_integer(field.type) || field.type->kind == TML_TYPE_TEXT);
	return fits ? field : (struct tml_field){ 0 };
}

/** Finds the rule called @p name, or adds @p rule by that name. */
static struct tml_error *add_rule(struct tml_span_rules *rules, struct tml_text name,
				  struct tml_span_rule rule, uint32_t *ret)
{
	uint32_t id = tml_intern_add(&rules->names, name);
	rule.name = tml_intern_text(&rules->names, id).data;
	if (!id || (id > rules->rules.count && !tml_vec_push(&rules->rules, rule)))
		return tml_error_nomem();
	*ret = id - 1;
	return NULL;
}

static struct tml_error *add_role(const struct binder *binder, size_t class_id, uint32_t rule,
				  bool is_end)
{
	const struct tml_event_class *class = &binder->source->classes[class_id];
	struct tml_span_class *bound = &binder->rules->classes[class_id];
	struct tml_span_role **link = &bound->roles;
	for (struct tml_span_role *each = bound->roles; each; each = each->next) {
		if (each->rule == rule && each->is_end == is_end)
			return NULL;
		if (each->is_end || !is_end)
			link = &each->next;
	}
	struct tml_span_role *role = tml_arena_alloc(&binder->rules->arena, sizeof(*role));
	if (!role)
		return tml_error_nomem();
	const char *key = binder->rules->rules.data[rule].key;
	*role = (struct tml_span_role){ rule, is_end, .next = *link };
	if (key)
		role->key = key_field(class, key);
	*link = role;
	bound->emitter = tml_emitter_fields_of(class);
	return NULL;
}

static struct tml_error *no_such_key(const struct binder *binder,
				     const struct tml_event_class *class, const char *key)
{
	const struct tml_type *payload = class->scopes[TML_SCOPE_PAYLOAD];
	struct tml_suggestion suggestion = { .typed = key };
	for (size_t i = 0; payload && i < payload->member_count; i++) {
		if (key_field(class, payload->members[i].name).type)
			tml_suggestion_offer(&suggestion, payload->members[i].name);
	}
	struct tml_error *err = tml_error_new(
		TML_ERROR_QUERY, "%s: --span-rule: %s has no integer or text field '%s'",
		binder->source->path, class->name, key);
	return tml_suggestion_add(&suggestion, err, "the key must be a field of both events");
}

static struct tml_error *add_roles(const struct binder *binder, const char *event, uint32_t rule,
				   bool is_end)
{
	const struct tml_source *source = binder->source;
	const char *key = binder->rules->rules.data[rule].key;
	struct tml_suggestion suggestion = { .typed = event };
	bool is_found = false;
	for (size_t i = 0; i < source->class_count; i++) {
		const struct tml_event_class *class = &source->classes[i];
		if (!tml_name_answers_to(class->name, event)) {
			tml_suggestion_offer(&suggestion, class->name);
			continue;
		}
		if (key && !key_field(class, key).type)
			return no_such_key(binder, class, key);
		TML_TRY(add_role(binder, i, rule, is_end));
		is_found = true;
	}
	if (is_found)
		return NULL;
	struct tml_error *err =
		tml_error_new(TML_ERROR_QUERY, "%s: --span-rule: no kind of event is called '%s'",
			      source->path, event);
	return tml_suggestion_add(&suggestion, err,
				  "'report event-counts' lists those that were recorded");
}

/** Cuts the text up to a @p separator off @p rest, less the spaces around it. NULL at the end. */
static const char *take_word(char **rest, const char *separator)
{
	char *word = strsep(rest, separator);
	return word ? tml_trim_spaces(word) : NULL;
}

static struct tml_error *add_typed_rule(const struct binder *binder, const char *typed)
{
	struct tml_span_rules *rules = binder->rules;
	char *rest = tml_arena_strdup(&rules->arena, typed);
	if (!rest)
		return tml_error_nomem();
	const char *name = take_word(&rest, "=");
	const char *begin = take_word(&rest, ",");
	const char *end = take_word(&rest, ",");
	const char *key = take_word(&rest, ",");
	if (rest || !end || !*name || !*begin || !*end || (key && !*key))
		return tml_error_new(TML_ERROR_USAGE,
				     "'%s' is not a span rule; write NAME=BEGIN,END or "
				     "NAME=BEGIN,END,KEY, such as job=app:queued,app:done,id",
				     typed);
	uint32_t rule = 0;
	TML_TRY(add_rule(rules, tml_text_of(name),
			 (struct tml_span_rule){ .key = key, .crosses_threads = key }, &rule));
	const char *earlier = rules->rules.data[rule].key;
	if (strcmp(earlier ? earlier : "", key ? key : "") != 0)
		return tml_error_new(TML_ERROR_USAGE,
				     "the span rules called '%s' differ in their keys; give them "
				     "one key, or different names",
				     name);
	TML_TRY(add_roles(binder, begin, rule, false));
	return add_roles(binder, end, rule, true);
}

static bool is_of_kernel(const struct tml_event_class *class)
{
	static const char *const tracers[] = { "lttng-modules", "perf", "ftrace" };
	// A probe may be in a program, though the kernel records it.
	if (tml_class_field(class, TML_SCOPE_PAYLOAD, "__probe_ip").type)
		return false;
	const char *domain = tml_recording_property(class->recording, "domain");
	const char *tracer = tml_recording_property(class->recording, "tracer_name");
	for (size_t i = 0; tracer && i < TML_COUNT(tracers); i++) {
		if (strcmp(tracer, tracers[i]) == 0)
			return true;
	}
	return (domain && strcmp(domain, "kernel") == 0) || tml_recording_is_own(class->recording);
}

static bool is_free(const struct binder *binder, size_t class_id)
{
	return !binder->rules->classes[class_id].roles && !binder->dialect.bindings[class_id].op &&
	       !is_of_kernel(&binder->source->classes[class_id]);
}

/** The first free class that is called @p stem and then @p ending, or NULL. */
static const struct tml_event_class *find_free(struct binder *binder, struct tml_text stem,
					       const char *ending)
{
	binder->name.size = 0;
	tml_buf_put(&binder->name, stem.data, stem.size);
	tml_buf_puts(&binder->name, ending);
	uint32_t id = tml_intern_find(&binder->free_names, tml_buf_text(&binder->name));
	return id ? binder->first_classes.data[id - 1] : NULL;
}

/** The first field of both events that says which instance they are of, or NULL. */
static const char *implied_key(const struct tml_event_class *begin,
			       const struct tml_event_class *end)
{
	const struct tml_type *payload = begin->scopes[TML_SCOPE_PAYLOAD];
	for (size_t i = 0; payload && i < payload->member_count; i++) {
		const char *name = payload->members[i].name;
		// The last two are ROS 2's and -finstrument-functions'.
		bool is_identity = strcmp(name, "id") == 0 || tml_has_suffix(name, "_id") ||
				   strcmp(name, "callback") == 0 || strcmp(name, "addr") == 0;
		if (is_identity && key_field(begin, name).type && key_field(end, name).type)
			return name;
	}
	return NULL;
}

/** @param typed_count Of the rules that the user gave, which keep their names to themselves. */
static struct tml_error *pair_by_name(struct binder *binder, size_t class_id, size_t typed_count)
{
	const char *name = binder->source->classes[class_id].name;
	for (size_t i = 0; i < TML_COUNT(endings); i++) {
		bool is_end = tml_has_suffix(name, endings[i].end);
		if (!is_end && !tml_has_suffix(name, endings[i].begin))
			continue;
		struct tml_text stem = { name, (size_t)(strrchr(name, '_') - name) };
		const struct tml_event_class *begin = find_free(binder, stem, endings[i].begin);
		const struct tml_event_class *end = find_free(binder, stem, endings[i].end);
		if (!begin || !end || !stem.size)
			continue;
		uint32_t rule;
		TML_TRY(add_rule(binder->rules, stem,
				 (struct tml_span_rule){ .key = implied_key(begin, end) }, &rule));
		return rule < typed_count ? NULL : add_role(binder, class_id, rule, is_end);
	}
	return NULL;
}

static struct tml_error *add_implied_rules(struct binder *binder)
{
	const struct tml_source *source = binder->source;
	TML_TRY(tml_dialect_bind(source, (struct tml_dialect_wants){ .ops = TML_ALL_OPS },
				 &binder->call_names, &binder->dialect));
	for (size_t i = 0; i < source->class_count; i++) {
		if (!is_free(binder, i))
			continue;
		uint32_t id =
			tml_intern_add(&binder->free_names, tml_text_of(source->classes[i].name));
		if (!id || (id > binder->first_classes.count &&
			    !tml_vec_push(&binder->first_classes, &source->classes[i])))
			return tml_error_nomem();
	}
	size_t typed_count = binder->rules->rules.count;
	for (size_t i = 0; i < source->class_count; i++) {
		if (is_free(binder, i))
			TML_TRY(pair_by_name(binder, i, typed_count));
	}
	return tml_buf_check(&binder->name);
}

struct tml_error *tml_span_rules_bind(const struct tml_source *source, struct tml_span_rules *ret)
{
	*ret = (struct tml_span_rules){ 0 };
	ret->classes = tml_arena_array(&ret->arena, source->class_count, sizeof(*ret->classes));
	if (!ret->classes)
		return tml_error_nomem();
	TML_AUTO(binder_deinit) struct binder binder = { source, .rules = ret };
	for (size_t i = 0; i < source->options.span_rules.count; i++)
		TML_TRY(add_typed_rule(&binder, source->options.span_rules.items[i]));
	return add_implied_rules(&binder);
}

void tml_span_rules_deinit(struct tml_span_rules *rules)
{
	tml_vec_deinit(&rules->rules);
	tml_intern_deinit(&rules->names);
	tml_arena_deinit(&rules->arena);
}

struct tml_error *tml_check_spans(const struct tml_source *source)
{
	TML_AUTO(tml_span_rules_deinit) struct tml_span_rules rules = { 0 };
	TML_TRY(tml_span_rules_bind(source, &rules));
	if (rules.rules.count)
		return NULL;
	return tml_error_new(
		TML_ERROR_MISSING,
		"%s: it has no user-space events named NAME_begin and NAME_end (or _start and _end, "
		"_entry and _exit, _enter and _exit); record some with: lttng enable-event "
		"--userspace, or pair others with --span-rule NAME=BEGIN,END[,KEY]",
		source->path);
}
