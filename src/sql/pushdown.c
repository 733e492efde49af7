#include "sql/pushdown.h"

#include <math.h>

#include "base/mishap.h"
#include "kernel/needs.h"
#include "query/events/stream.h"
#include "sql/values.h"

enum {
	MAX_LISTED = 64, // a longer list is slower to go through for each event than it saves
	MAX_NAME_TESTS = 4 << 20, // each class is held against each name of a request
	// So many short readings cost about as much as one pass.
	SEEKS_PER_PASS = 512,
	PATHS_PER_PASS = 1 << 20,
};

#define UNBOUNDED ((__int128)1 << 100)

struct pusher {
	struct tml_sql_pushdown *out;
	const struct tml_sql_access *access;
	const struct tml_sql_relation *relation;
	struct tml_source *source;
	struct tml_range range; // that the terms allow
	bool has_one_path;
};

static struct tml_error *copy_text(struct pusher *self, sqlite3_value *value, const char **ret)
{
	struct tml_text text = tml_sql_text(value);
	*ret = tml_arena_copy(&self->out->arena, text.data, text.size);
	return *ret ? NULL : tml_error_nomem();
}

static struct tml_error *set_ids(struct pusher *self, const int64_t *ids, size_t count,
				 struct tml_id_list *ret)
{
	*ret = (struct tml_id_list){ tml_arena_copy(&self->out->arena, ids, count * sizeof(*ids)),
				     count };
	return ret->ids ? NULL : tml_error_nomem();
}

static struct tml_error *set_id(struct pusher *self, const char *name, sqlite3_value *value,
				struct tml_id_list *ret)
{
	if (sqlite3_value_type(value) != SQLITE_INTEGER)
		return tml_error_new(TML_ERROR_QUERY, "%s of %s takes an integer, not '%s'", name,
				     self->relation->name, tml_sql_text(value).data);
	return set_ids(self, &(int64_t){ sqlite3_value_int64(value) }, 1, ret);
}

static struct tml_error *set_glob(struct pusher *self, sqlite3_value *value,
				  struct tml_glob_list *ret)
{
	const char **glob = tml_arena_alloc(&self->out->arena, sizeof(*glob));
	*ret = (struct tml_glob_list){ glob, 1 };
	return glob ? copy_text(self, value, glob) : tml_error_nomem();
}

static struct tml_error *set_parameter(struct pusher *self, enum tml_sql_parameter parameter,
				       sqlite3_value *value)
{
	struct tml_request *request = &self->out->request;
	const char *name = tml_sql_parameter_names[parameter];
	switch (parameter) {
	case TML_SQL_BEGIN:
		return tml_sql_time(self->source, name, value, &request->range.begin_ns);
	case TML_SQL_END:
		return tml_sql_time(self->source, name, value, &request->range.end_ns);
	case TML_SQL_TID:
		return set_id(self, name, value, &request->tids);
	case TML_SQL_PID:
		return set_id(self, name, value, &request->pids);
	case TML_SQL_CPU:
		return set_id(self, name, value, &request->cpus);
	case TML_SQL_COMM:
		return set_glob(self, value, &request->comms);
	case TML_SQL_FUNCTION:
		return set_glob(self, value, &request->functions);
	case TML_SQL_MEASURE:
		return copy_text(self, value, &request->measure);
	case TML_SQL_CALLERS:
		return copy_text(self, value, &request->callers_of);
	default:
		return copy_text(self, value, &request->callees_of);
	}
}

/** The integers next to a number: the greatest that is not above it, and the least not below. */
static bool round_both_ways(sqlite3_value *value, __int128 *ret_down, __int128 *ret_up)
{
	if (sqlite3_value_type(value) == SQLITE_INTEGER) {
		*ret_down = *ret_up = sqlite3_value_int64(value);
		return true;
	}
	if (sqlite3_value_type(value) != SQLITE_FLOAT)
		return false;
	double real = fmax(fmin(sqlite3_value_double(value), 0x1p90), -0x1p90);
	*ret_down = (__int128)floor(real);
	*ret_up = (__int128)ceil(real);
	return true;
}

static int64_t clamp_time(__int128 time_ns)
{
	return (int64_t)TML_MAX(TML_MIN(time_ns, TML_MAX_TIME + 1), TML_MIN_TIME - 1);
}

static struct tml_error *add_sieve(struct pusher *self, const struct tml_sql_term *term,
				   sqlite3_value *value)
{
	enum tml_column_kind kind = self->relation->columns[term->column].kind;
	struct tml_sql_sieve sieve = { term->column, -UNBOUNDED, UNBOUNDED, { NULL, 0 } };
	__int128 down, up;
	if (tml_sql_kind_has_ranges(kind) && round_both_ways(value, &down, &up)) {
		if (term->test != TML_SQL_AT_MOST)
			sieve.least = up;
		if (term->test != TML_SQL_AT_LEAST)
			sieve.most = down;
	} else if (kind == TML_COLUMN_TEXT && sqlite3_value_type(value) == SQLITE_TEXT) {
		sieve.text.size = tml_sql_text(value).size;
		TML_TRY(copy_text(self, value, &sieve.text.data));
	} else {
		return NULL;
	}
	// The range is wider by one, so that an interval which it cuts does not meet the term.
	const struct tml_sql_roles *roles = &self->relation->roles;
	if ((int)term->column == roles->begin && sieve.least != -UNBOUNDED)
		self->range.begin_ns = TML_MAX(self->range.begin_ns, clamp_time(sieve.least - 1));
	if ((int)term->column == roles->end && sieve.most != UNBOUNDED)
		self->range.end_ns = TML_MIN(self->range.end_ns, clamp_time(sieve.most + 1));
	return tml_vec_push(&self->out->sieves, sieve) ? NULL : tml_error_nomem();
}

/** Goes through the values of a list, or the one value of another term. NULL after the last. */
static sqlite3_value *next_value(const struct tml_sql_term *term, sqlite3_value *value,
				 size_t index)
{
	if (term->test != TML_SQL_IN)
		return index ? NULL : value;
	sqlite3_value *item = NULL;
	int code = index ? sqlite3_vtab_in_next(value, &item) : sqlite3_vtab_in_first(value, &item);
	return code == SQLITE_OK ? item : NULL;
}

/** Leaves @p ret alone if it lists some already. */
static struct tml_error *push_ids(struct pusher *self, const struct tml_sql_term *term,
				  sqlite3_value *value, struct tml_id_list *ret)
{
	int64_t ids[MAX_LISTED];
	size_t count = 0;
	for (sqlite3_value *item; (item = next_value(term, value, count)); count++) {
		if (count == MAX_LISTED || sqlite3_value_type(item) != SQLITE_INTEGER)
			return NULL;
		ids[count] = sqlite3_value_int64(item);
	}
	return count && !ret->count ? set_ids(self, ids, count, ret) : NULL;
}

static struct tml_error *push_threads(struct pusher *self, const struct tml_sql_term *term,
				      sqlite3_value *value)
{
	struct tml_request *request = &self->out->request;
	if (tml_request_filters_threads(request))
		return NULL;
	TML_TRY(push_ids(self, term, value, &request->tids));
	// Where no event has a thread, the filter would be refused, but the term only finds
	// nothing.
	bool is_allowed;
	TML_TRY(tml_probe(tml_event_request_check(self->source, request), &is_allowed));
	if (!is_allowed)
		request->tids.count = 0;
	return NULL;
}

static bool name_matches(const struct tml_sql_term *term, sqlite3_value *item, const char *name)
{
	if (sqlite3_value_type(item) != SQLITE_TEXT)
		return true; // it is for SQLite to say
	const char *text = tml_sql_text(item).data;
	return term->test == TML_SQL_GLOB ? sqlite3_strglob(text, name) == 0
					  : strcmp(text, name) == 0;
}

static struct tml_error *push_classes(struct pusher *self, const struct tml_sql_term *term,
				      sqlite3_value *value)
{
	struct tml_request *request = &self->out->request;
	const struct tml_source *source = self->source;
	if (request->names.count)
		return NULL;
	const char **names =
		tml_arena_array(&self->out->arena, source->class_count, sizeof(*names));
	if (!names)
		return tml_error_nomem();
	sqlite3_value *item;
	for (size_t i = 0; (item = next_value(term, value, i)); i++) {
		if (i == MAX_LISTED)
			return NULL;
		for (size_t id = 0; id < source->class_count; id++) {
			if (name_matches(term, item, source->classes[id].name))
				names[id] = source->classes[id].name;
		}
	}
	size_t count = 0;
	for (size_t id = 0; id < source->class_count; id++) {
		if (names[id])
			names[count++] = names[id];
	}
	self->out->is_empty |= !count;
	if (count < source->class_count && count * source->class_count <= MAX_NAME_TESTS)
		request->names = (struct tml_glob_list){ names, count };
	return NULL;
}

/** A path stands for all below it, so we ask for the whole parts before any special character. */
static struct tml_error *push_path(struct pusher *self, const struct tml_sql_term *term,
				   sqlite3_value *value)
{
	if (sqlite3_value_type(value) != SQLITE_TEXT || self->has_one_path)
		return NULL;
	const char *path = tml_sql_text(value).data;
	size_t size = strcspn(path, "*?[\\");
	self->has_one_path = !path[size] && term->test == TML_SQL_EQUAL;
	if (path[size]) {
		const char *slash = memrchr(path, '/', size);
		size = slash ? (size_t)(slash - path) : 0;
	}
	if (!size)
		return NULL;
	self->out->request.path_glob = tml_arena_copy(&self->out->arena, path, size);
	return self->out->request.path_glob ? NULL : tml_error_nomem();
}

static struct tml_error *push_term(struct pusher *self, const struct tml_sql_term *term,
				   sqlite3_value *value)
{
	if (term->test != TML_SQL_IN && term->test != TML_SQL_GLOB)
		TML_TRY(add_sieve(self, term, value));
	if (self->relation->sql->statement.numbers_rows || term->test == TML_SQL_AT_LEAST ||
	    term->test == TML_SQL_AT_MOST)
		return NULL;
	const struct tml_sql_roles *roles = &self->relation->roles;
	int column = (int)term->column;
	if (column == roles->cpu)
		return push_ids(self, term, value, &self->out->request.cpus);
	if (column == roles->tid)
		return push_threads(self, term, value);
	if (column == roles->class_name)
		return push_classes(self, term, value);
	return column == roles->path ? push_path(self, term, value) : NULL;
}

static bool is_used(const struct tml_sql_access *access, int column)
{
	tml_vec_each(used, &access->used) {
		if ((int)*used == column)
			return true;
	}
	return false;
}

/** Where only the scheduler can translate a `vtid`, what it taught earlier decides a row's thread.
 */
static bool threads_depend_on_start(const struct pusher *self)
{
	const struct tml_request *request = &self->out->request;
	const struct tml_source *source = self->source;
	if (!is_used(self->access, self->relation->roles.tid) &&
	    !tml_request_filters_threads(request))
		return false;
	bool has_aliases = false;
	for (size_t i = 0; i < source->class_count; i++) {
		const struct tml_event_class *class = &source->classes[i];
		bool is_alias = tml_class_context(class, "vtid").type &&
				!tml_class_context(class, "tid").type;
		has_aliases |=
			is_alias && tml_glob_list_allows(&request->names, class->name) &&
			(!request->class_name || strcmp(request->class_name, class->name) == 0);
	}
	TML_AUTO(tml_error_drop)
	struct tml_error *lack = has_aliases ? tml_check_switches(source) : NULL;
	return has_aliases && (!lack || tml_is_mishap(lack)); // to read more is never wrong
}

static struct tml_error *push_range(struct pusher *self)
{
	struct tml_sql_pushdown *out = self->out;
	const struct tml_sql_roles *roles = &self->relation->roles;
	struct tml_range *range = &out->request.range;
	if (!self->relation->sql->statement.numbers_rows) {
		if (roles->tid < 0 || !threads_depend_on_start(self))
			range->begin_ns = TML_MAX(range->begin_ns, self->range.begin_ns);
		range->end_ns = TML_MIN(range->end_ns, self->range.end_ns);
	}
	out->is_empty |= range->begin_ns >= range->end_ns;
	out->share = 1;
	if (self->has_one_path) {
		out->share = 1.0 / PATHS_PER_PASS;
	} else if (roles->seeks && !tml_range_is_all(*range)) {
		struct tml_bounds bounds;
		TML_TRY(tml_source_bounds(self->source, &bounds));
		out->share = 1.0 / SEEKS_PER_PASS +
			     (double)tml_range_overlap(*range, bounds.first_ns, bounds.last_ns) /
				     ((double)tml_elapsed(bounds.first_ns, bounds.last_ns) + 1);
	}
	return NULL;
}

struct tml_error *tml_sql_pushdown_init(struct tml_sql_pushdown *ret,
					const struct tml_sql_access *access, sqlite3_value **values,
					bool is_for_all_calls)
{
	const struct tml_sql_relation *relation = access->relation;
	*ret = (struct tml_sql_pushdown){ .request = tml_sql_relation_request(relation) };
	struct pusher pusher = {
		ret, access, relation, relation->sql->source, TML_ALL_TIME, false
	};
	ret->request.unused_columns = UINT64_MAX;
	tml_vec_each(column, &access->used)
		ret->request.unused_columns &=
			*column < 64 ? ~((uint64_t)1 << *column) : UINT64_MAX;

	const struct tml_sql_term *terms = access->terms.data;
	for (size_t i = 0; i < access->terms.count; i++) {
		if (terms[i].test != TML_SQL_ARGUMENT)
			continue;
		if (sqlite3_value_type(values[i]) == SQLITE_NULL)
			ret->is_empty = true;
		else
			TML_TRY(set_parameter(&pusher, relation->parameters[terms[i].column],
					      values[i]));
	}
	for (size_t i = 0; i < access->terms.count; i++) {
		bool is_list = terms[i].test == TML_SQL_IN;
		if (terms[i].test == TML_SQL_ARGUMENT ||
		    (is_for_all_calls && (terms[i].varies || is_list)))
			continue;
		if (!is_list && sqlite3_value_type(values[i]) == SQLITE_NULL)
			ret->is_empty = true;
		else
			TML_TRY(push_term(&pusher, &terms[i], values[i]));
	}
	return push_range(&pusher);
}

void tml_sql_pushdown_deinit(struct tml_sql_pushdown *pushdown)
{
	tml_vec_deinit(&pushdown->sieves);
	tml_arena_deinit(&pushdown->arena);
}
