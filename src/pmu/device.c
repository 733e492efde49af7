// The fields and the aliases of one PMU.
#include <inttypes.h>
#include <locale.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "pmu/devices.h"

/** What every PMU has, whatever its `format` folder says. */
static const struct {
	const char *name, *format;
} whole_words[] = {
	{ "config", "config:0-63" },
	{ "config1", "config1:0-63" },
	{ "config2", "config2:0-63" },
	{ TML_TERM_FILTER1, "config1:32-63" },
};

/** In the folder @p part of @p device. If memory is short, it has no name. */
static struct tml_sysfs_file file_of(const struct tml_device *device, const char *part,
				     const char *name, const char *suffix)
{
	const char *path = tml_arena_printf(device->arena, "%s/%s%s", part, name, suffix);
	return (struct tml_sysfs_file){ device->folder, path, device->arena };
}

/** Leaves @p ret alone if there is no such file. */
static struct tml_error *read_optional(struct tml_sysfs_file file, const char **ret)
{
	return file.name ? tml_unless_missing(tml_sysfs_text(file, ret)) : tml_error_nomem();
}

static struct tml_error *read_format(const struct tml_device *device, const char *name,
				     struct tml_term_format *ret)
{
	const char *text = NULL;
	for (size_t i = 0; i < TML_COUNT(whole_words); i++) {
		if (strcmp(whole_words[i].name, name) == 0)
			text = whole_words[i].format;
	}
	if (!text && *name && *name != '.' && !strchr(name, '/'))
		TML_TRY(read_optional(file_of(device, "format", name, ""), &text));
	if (!text || tml_term_format_parse(text, ret))
		return NULL;
	return tml_error_new(
		TML_ERROR_FORMAT,
		"%s/format/%s: '%.40s' is not bits of config, config1 or config2, such as "
		"config:0-7,32; leave the term out, or copy the tree again",
		device->folder, name, text);
}

static struct tml_error *read_field(const struct tml_device *device, const char *name,
				    struct tml_term_format *ret)
{
	static const char *const thresholds[] = { "cmask", "thresh", "threshold" };
	if (strcmp(name, TML_TERM_THRESHOLD) != 0)
		return read_format(device, name, ret);
	for (size_t i = 0; i < TML_COUNT(thresholds) && !ret->width; i++)
		TML_TRY(read_format(device, thresholds[i], ret));
	return NULL;
}

struct tml_error *tml_device_field(struct tml_device *device, const char *name,
				   const struct tml_term_format **ret)
{
	static const struct tml_term_format none;
	*ret = &none;
	tml_vec_each(field, &device->fields) {
		if (*field->name == *name && strcmp(field->name, name) == 0) {
			*ret = &field->format;
			return NULL;
		}
	}
	struct tml_device_field field = { .name = tml_arena_strdup(device->arena, name) };
	TML_TRY(read_field(device, name, &field.format));
	if (!field.name || !tml_vec_push(&device->fields, field))
		return tml_error_nomem();
	*ret = &device->fields.data[device->fields.count - 1].format;
	return NULL;
}

static struct tml_error *no_such_field(const struct tml_device *device, const char *name)
{
	TML_AUTO(tml_vec_deinit) struct tml_sysfs_names fields = { 0 };
	TML_TRY(tml_sysfs_list((struct tml_sysfs_file){ device->folder, "format", device->arena },
			       &fields));
	struct tml_error *err = tml_error_new(TML_ERROR_QUERY, "%s has no field '%s'; it has ",
					      device->pmu.name, name);
	tml_vec_each(field, &fields.list)
		err = tml_error_suffix(err, "%s, ", *field);
	return tml_error_suffix(err, "config, config1 and config2");
}

struct tml_error *tml_device_set(struct tml_device *device, const struct tml_term *term,
				 struct perf_event_attr *attr)
{
	const struct tml_term_format *format;
	TML_TRY(tml_device_field(device, term->name, &format));
	const char *name = term->name + (*term->name == '/');
	if (!format->width)
		return no_such_field(device, name);
	if (term->value > tml_term_format_most(format))
		return tml_error_new(TML_ERROR_QUERY,
				     "%s is %" PRIu64 " (%#" PRIx64 "), but has %d bit%s on %s; "
				     "it can be at most %" PRIu64,
				     name, term->value, term->value, format->width,
				     tml_plural(format->width), device->pmu.name,
				     tml_term_format_most(format));
	if (term->replaces)
		tml_term_format_clear(format, attr);
	tml_term_format_add(format, term->value, attr);
	return NULL;
}

/** Whether a file of the `events` folder only says more about another. */
static bool is_annotation(const char *name)
{
	return tml_has_suffix(name, ".scale") || tml_has_suffix(name, ".unit") ||
	       tml_has_suffix(name, ".per-pkg") || tml_has_suffix(name, ".snapshot");
}

struct tml_error *tml_device_list_aliases(struct tml_device *device)
{
	if (device->has_listed_aliases)
		return NULL;
	device->aliases.list.count = 0;
	TML_TRY(tml_sysfs_list((struct tml_sysfs_file){ device->folder, "events", device->arena },
			       &device->aliases));
	size_t count = 0;
	tml_vec_each(name, &device->aliases.list) {
		if (!is_annotation(*name))
			device->aliases.list.data[count++] = *name;
	}
	device->aliases.list.count = count;
	device->has_listed_aliases = true;
	return NULL;
}

struct tml_error *tml_device_find_alias(struct tml_device *device, const char *name,
					const char **ret)
{
	TML_TRY(tml_device_list_aliases(device));
	*ret = NULL;
	tml_vec_each(alias, &device->aliases.list) {
		if (strcasecmp(*alias, name) == 0)
			*ret = *alias;
	}
	return NULL;
}

static struct tml_error *read_scale(struct tml_sysfs_file file, double *ret)
{
	const char *text = "1";
	TML_TRY(read_optional(file, &text));
	// The program that embeds us may have a locale with a decimal comma.
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	if (!plain)
		return tml_error_nomem();
	char *end;
	*ret = strtod_l(text, &end, plain);
	freelocale(plain);
	if (!*end && isfinite(*ret) && *ret > 0)
		return NULL;
	return tml_error_new(TML_ERROR_DAMAGED,
			     "%s/%s: '%.40s' is not a positive number; copy the tree again",
			     file.folder, file.name, text);
}

static struct tml_error *set_terms(struct tml_device *device, const char *text,
				   struct perf_event_attr *attr)
{
	TML_AUTO_FREE char *copy = strdup(text);
	if (!copy)
		return tml_error_nomem();
	TML_AUTO(tml_vec_deinit) struct tml_terms terms = { 0 };
	TML_TRY(tml_terms_parse(copy, &terms));
	if (!terms.list.count)
		return tml_error_new(TML_ERROR_DAMAGED, "it is empty; copy the tree again");
	tml_vec_each(term, &terms.list)
		TML_TRY(tml_device_set(device, term, attr));
	return NULL;
}

struct tml_error *tml_device_apply_alias(struct tml_device *device, const char *alias,
					 struct tml_pmu_instance *instance)
{
	const char *text = "";
	TML_TRY(read_optional(file_of(device, "events", alias, ""), &text));
	struct tml_error *err = set_terms(device, text, &instance->attr);
	if (err)
		return tml_error_prefix(err, "%s/events/%s: ", device->folder, alias);
	TML_TRY(read_scale(file_of(device, "events", alias, ".scale"), &instance->scale));
	return read_optional(file_of(device, "events", alias, ".unit"), &instance->unit);
}
