#include "view/params.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

static bool has_nul(struct tml_text text)
{
	return text.size && memchr(text.data, '\0', text.size);
}

struct tml_error *tml_params_add(struct tml_params *params, struct tml_text name,
				 struct tml_text value)
{
	if (!value.size)
		return NULL;
	if (has_nul(name) || has_nul(value))
		return tml_error_new(TML_ERROR_USAGE, "an argument has a NUL in it; take that out");
	if (params->list.count == TML_MAX_PARAMS)
		return tml_error_new(TML_ERROR_USAGE,
				     "a request has at most %d arguments; use fewer filters",
				     TML_MAX_PARAMS);
	struct tml_param param = { tml_arena_copy(&params->arena, name.data, name.size),
				   tml_arena_copy(&params->arena, value.data, value.size) };
	if (!param.name || !param.value || !tml_vec_push(&params->list, param))
		return tml_error_nomem();
	return NULL;
}

void tml_params_deinit(struct tml_params *params)
{
	tml_vec_deinit(&params->list);
	tml_arena_deinit(&params->arena);
}

const char *tml_params_get(const struct tml_params *params, const char *name)
{
	tml_vec_each(param, &params->list) {
		if (strcmp(param->name, name) == 0)
			return param->value;
	}
	return NULL;
}

struct tml_error *tml_params_need(const struct tml_params *params, const char *name,
				  const char **ret)
{
	*ret = tml_params_get(params, name);
	return *ret ? NULL : tml_error_new(TML_ERROR_USAGE, "'%s' is missing; add it", name);
}

struct tml_error *tml_params_all(struct tml_params *params, const char *name,
				 struct tml_strings *ret)
{
	const char **items =
		tml_arena_array(&params->arena, params->list.count + 1, sizeof(*items));
	if (!items)
		return tml_error_nomem();
	*ret = (struct tml_strings){ .items = items };
	tml_vec_each(param, &params->list) {
		if (strcmp(param->name, name) == 0)
			items[ret->count++] = param->value;
	}
	return NULL;
}

struct tml_error *tml_params_list(struct tml_params *params, const char *name, size_t most,
				  struct tml_strings *ret)
{
	*ret = (struct tml_strings){ 0 };
	const char *value = tml_params_get(params, name);
	if (!value)
		return NULL;
	size_t count = 1;
	for (const char *pos = value; *pos; pos++)
		count += *pos == ',';
	if (count > most)
		return tml_error_new(TML_ERROR_USAGE, "'%s' lists %zu items; ask for at most %zu",
				     name, count, most);
	char *rest = tml_arena_strdup(&params->arena, value);
	const char **items = tml_arena_array(&params->arena, count, sizeof(*items));
	if (!rest || !items)
		return tml_error_nomem();
	for (size_t i = 0; i < count; i++)
		items[i] = strsep(&rest, ",");
	*ret = (struct tml_strings){ items, count };
	return NULL;
}

static struct tml_error *parse_int(const char *name, const char *text, int64_t least, int64_t most,
				   int64_t *ret)
{
	char *end;
	errno = 0;
	int64_t value = strtoll(text, &end, 10);
	if (!isdigit((unsigned char)text[*text == '-']) || *end || errno || value < least ||
	    value > most)
		return tml_error_new(TML_ERROR_USAGE,
				     "'%s' takes a whole number from %" PRId64 " to %" PRId64
				     ", not '%.40s'",
				     name, least, most, text);
	*ret = value;
	return NULL;
}

struct tml_error *tml_params_int(const struct tml_params *params, const char *name, int64_t least,
				 int64_t most, int64_t *ret)
{
	const char *text = tml_params_get(params, name);
	return text ? parse_int(name, text, least, most, ret) : NULL;
}

struct tml_error *tml_params_time(const struct tml_params *params, const char *name,
				  int64_t origin_ns, int64_t *ret)
{
	const char *text = tml_params_get(params, name);
	if (!text)
		return NULL;
	int64_t offset_ns = 0;
	TML_TRY(parse_int(name, text, TML_MIN_TIME - TML_MIN(origin_ns, 0),
			  TML_MAX_TIME - TML_MAX(origin_ns, 0), &offset_ns));
	*ret = origin_ns + offset_ns;
	return NULL;
}

struct tml_error *tml_params_range(const struct tml_params *params, int64_t origin_ns,
				   struct tml_range *ret)
{
	*ret = TML_ALL_TIME;
	TML_TRY(tml_params_time(params, "begin", origin_ns, &ret->begin_ns));
	TML_TRY(tml_params_time(params, "end", origin_ns, &ret->end_ns));
	if (ret->begin_ns >= ret->end_ns)
		return tml_error_new(TML_ERROR_USAGE, "the range is empty; select a longer one");
	return NULL;
}
